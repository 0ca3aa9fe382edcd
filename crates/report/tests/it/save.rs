use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use blockshift::Run;
use blockshift::input::inspect;
use blockshift_report::{SaveError, save};

use crate::{analysis, input};

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries
        .map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap_or_default()))
        .collect()
}

#[test]
fn a_new_result_removes_the_old_but_nothing_of_the_users() {
    let (folder, fresh) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let path = |name: &str| folder.path().join(name);
    save(&analysis(), folder.path(), &[]).unwrap();
    assert!(path("change-1-rates.svg").exists());
    fs::write(path("notes.csv"), "mine").unwrap();
    let edited = fs::File::options().write(true).open(path("flows.svg")).unwrap();
    edited.set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();

    let inspection = inspect(&input(), &Run::default());
    save(&inspection, folder.path(), &[path("communities.csv")]).unwrap();
    save(&inspection, fresh.path(), &[]).unwrap();
    let mut files = contents(folder.path());
    for kept in ["notes.csv", "flows.svg", "communities.csv"] {
        assert!(files.remove(kept).is_some(), "{kept}");
    }
    assert!(files == contents(fresh.path()), "{:?}", files.keys());
}

#[test]
fn a_refused_save_leaves_the_earlier_output_whole() {
    let (folder, analysis) = (tempfile::tempdir().unwrap(), analysis());
    save(&inspect(&input(), &Run::default()), folder.path(), &[]).unwrap();
    fs::create_dir(folder.path().join("timeline.svg")).unwrap();
    let before = contents(folder.path());
    let input = folder.path().join("timeline.svg/../nodes.csv");
    assert!(matches!(save(&analysis, folder.path(), &[input]), Err(SaveError::IsInput(_))));
    assert!(matches!(save(&analysis, folder.path(), &[]), Err(SaveError::IsFolder(_))));
    assert!(before == contents(folder.path()));
}
