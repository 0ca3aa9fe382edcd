//! The public data sets, and what is on record about each. The lists of events are model-labelled.

pub struct Case {
    /// What it is, and who made it.
    pub name: &'static str,
    pub file: &'static str,
    pub options: &'static str,
    pub record: &'static str,
    /// For each event, the first and last time at which its regime may be said to start.
    pub events: &'static [[&'static str; 2]],
}

pub const SCORED: &[Case] = &[
    Case {
        name: "Primary school contacts (SocioPatterns; Stehlé et al., 2011)",
        file: "primary-school/primaryschool.csv.gz",
        options: "--bin 1200",
        record: "lunch from 43200 to 50400, and from 129600 to 136800",
        events: &[["42000", "44400"], ["49200", "51600"], ["128400", "130800"], ["135600", "138000"]],
    },
    Case {
        name: "Campus proximity by the week (Eagle and Pentland, 2006)",
        file: "mit-reality-mining/proximity_4h.csv",
        options: "--bin 42",
        record: "the winter break, from about 546 to 672",
        events: &[["504", "588"], ["630", "714"]],
    },
    Case {
        name: "The same by the day",
        file: "mit-reality-mining/proximity_4h.csv",
        options: "--bin 6",
        record: "the winter break, from about 564 to 660",
        events: &[["540", "588"], ["636", "684"]],
    },
    Case {
        name: "Student messages (Opsahl and Panzarasa, 2009)",
        file: "uci-messages/OCnodeslinks_chars.txt.gz",
        options: "--columns time=1,source=2,target=3 --bin 1d --from 2004-04-15",
        record: "term ends in mid-June, and starts in late September",
        events: &[["2004-06-11", "2004-06-19"], ["2004-09-15", "2004-09-27"]],
    },
    Case {
        name: "Senate cosponsorship (Fowler, 2006)",
        file: "senate-cosponsorship/LegisEdgelist.txt",
        options: "",
        record: "control changes at 3 and 7",
        events: &[["3", "3"], ["7", "7"]],
    },
    Case {
        name: "Alliances since 1946 (Correlates of War; Gibler, 2009)",
        file: "cow-alliances/PostwarAlly.csv",
        options: "--binary",
        record: "the Warsaw Pact ends, 1990; NATO grows, 1998",
        events: &[["1988", "1992"], ["1996", "2000"]],
    },
    Case {
        name: "Alliances of the major powers (the same)",
        file: "cow-alliances/MajorAlly.csv",
        options: "--binary",
        record: "1854, 1892 and the two world wars",
        events: &[["1852", "1856"], ["1890", "1894"], ["1912", "1916"], ["1938", "1942"]],
    },
    Case {
        name: "Enron e-mail (Priebe et al., 2005)",
        file: "enron/emails.csv.gz",
        options: "--bin 1w --from 1999-06-01",
        record: "the chief executive resigns, 2001-08; losses, 2001-10; bankruptcy, 2001-12; the chairman resigns, 2002-01",
        events: &[
            ["2001-07-23", "2001-08-27"],
            ["2001-10-01", "2001-10-29"],
            ["2001-11-19", "2001-12-17"],
            ["2002-01-14", "2002-02-11"],
        ],
    },
    Case {
        name: "Votes in Canada's Commons (Huang et al., 2020)",
        file: "canada-votes/canVote_edgelist.txt.gz",
        options: "",
        record: "new parliaments in 2009, 2011 and 2015",
        events: &[["2009", "2009"], ["2011", "2012"], ["2015", "2016"]],
    },
    Case {
        name: "International football (Jürisoo)",
        file: "international-football/results.csv.gz",
        options: "--columns time=date,source=home_team,target=away_team --bin 1y --from 1900 --to 2025",
        record: "wars from 1915 to 1920 and 1940 to 1946; new states, 1993; the pandemic, 2020",
        events: &[
            ["1914", "1916"],
            ["1919", "1921"],
            ["1939", "1941"],
            ["1945", "1947"],
            ["1992", "1994"],
            ["2019", "2021"],
        ],
    },
];

pub const OTHERS: &[Case] = &[
    Case {
        name: "High school contacts (SocioPatterns; Mastrandrea et al., 2015)",
        file: "high-school-2013/HighSchool2013_proximity_net.csv.gz",
        options: "--bin 1h",
        record: "a daily rhythm, and no change",
        events: &[],
    },
    Case {
        name: "Hospital ward (SocioPatterns; Vanhems et al., 2013)",
        file: "hospital-ward/hospital_lyon_contacts.dat.gz",
        options: "--bin 3600",
        record: "day and night, and no change",
        events: &[],
    },
    Case {
        name: "Office contacts (SocioPatterns; Génois and Barrat, 2018)",
        file: "workplace-2015/workplace_InVS15_tij.dat.gz",
        options: "--bin 86400",
        record: "no change",
        events: &[],
    },
    Case {
        name: "Flights from New York (US Bureau of Transportation Statistics)",
        file: "nyc-flights/flown.csv.gz",
        options: "--columns time=date,source=origin,target=dest",
        record: "quiet Saturdays, a blizzard, Thanksgiving, and new schedules on dates such as 12-19",
        events: &[],
    },
    Case {
        name: "S&P 500 returns (Ondrus and Cribben)",
        file: "sp500-returns/logSP500.csv.gz",
        options: "--samples",
        record: "the crash from 2020-02-20",
        events: &[],
    },
    Case {
        name: "Mouse embryo cells (Guo et al., 2010)",
        file: "mouse-embryo/guo.csv.gz",
        options: "--samples",
        record: "lineages part at 32 and 64 cells",
        events: &[],
    },
    Case {
        name: "T-cell activation (Rangel et al., 2004)",
        file: "t-cells/tcell.csv.gz",
        options: "--samples",
        record: "no time is established",
        events: &[],
    },
    Case {
        name: "Drosophila life cycle (Arbeitman et al., 2002)",
        file: "drosophila-life-cycle/drosophila.csv.gz",
        options: "--samples --transpose",
        record: "the stages L, M and Am, which differ above all in mean expression",
        events: &[],
    },
    Case {
        name: "Resting fMRI, 333 regions (Shehzad et al., 2009)",
        file: "fmri-nyu-rest/gordfmri.csv",
        options: "--samples",
        record: "no event",
        events: &[],
    },
    Case {
        name: "The same, 90 regions",
        file: "fmri-nyu-rest/AALfmri.csv",
        options: "--samples",
        record: "no event",
        events: &[],
    },
];
