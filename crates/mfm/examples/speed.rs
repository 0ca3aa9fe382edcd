//! Takes the CPU time of sweeps and default fits, on four planted communities with mean degree 20 and rates
//! 5 to 1: `cargo run --release -p blockshift-mfm --example speed -- 1000 10000 100000`.

use std::error::Error;
use std::io::Write;

use blockshift_linalg::adjusted_rand_index;
use blockshift_mfm::{Chain, MfmOptions, Network, Prior, Proposal, fit};
use blockshift_resample::Run;
use blockshift_sbm::simulate::Simulation;
use cpu_time::ProcessTime;

const K: usize = 4;
const SWEEPS: u32 = 40;

fn main() -> Result<(), Box<dyn Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let (run, options) = (Run::seeded(1), MfmOptions::default());
    println!("nodes,gibbs_sweep_ms,sweep_with_split_merge_ms,fit_s,k,ari");
    for argument in std::env::args().skip(1) {
        let nodes: usize = argument.parse()?;
        let between = 10.0 / nodes as f64;
        let plan =
            Simulation::default().nodes(nodes).k(K).snapshots(1).within(5.0 * between).between(between);
        let (series, truth) = plan.draw(&run)?;

        let network = Network::new(&series, &options)?;
        let mut chain = Chain::new(&network, Prior::Mfm, 1, run.seed.generator(0));
        milliseconds_each(|| {
            chain.gibbs_sweep();
            (0..K).for_each(|_| _ = chain.split_or_merge(Proposal::Spectral));
        });
        let (gibbs, whole) =
            (milliseconds_each(|| chain.gibbs_sweep()), milliseconds_each(|| chain.sweep(K / 2)));
        print!("{nodes},{gibbs:.2},{whole:.2},");
        std::io::stdout().flush()?;

        let start = ProcessTime::now();
        let fit = fit(&series, &options, &run)?;
        let seconds = start.elapsed().as_secs_f64();
        let planted: Vec<u32> = fit.nodes.iter().map(|&node| truth.labels[0][node as usize]).collect();
        let ari = adjusted_rand_index(&planted, &fit.communities.labels);
        println!("{seconds:.2},{},{ari:.3}", fit.communities.count);
    }
    Ok(())
}

fn milliseconds_each(mut sweep: impl FnMut()) -> f64 {
    let start = ProcessTime::now();
    (0..SWEEPS).for_each(|_| sweep());
    (start.elapsed() / SWEEPS).as_secs_f64() * 1e3
}
