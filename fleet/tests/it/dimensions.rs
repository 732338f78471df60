//! `family`, `age` and `cohort`, and the long-tailed fleet that has them.

use crate::support::{Folder, summary};
use loopscope::model::dimensions::{age_band, family_of_model};
use serde_json::{Value, json};

#[test]
fn a_family_is_a_series_whatever_its_size_and_region() {
    let families = [
        ("Samsung TU8000", &["UN43TU8000FXZA", "UE55TU8000UXXU", "UA50TU8000", "UTU8000"][..]),
        ("Samsung Q80T", &["QN55Q80TAFXZA", "QE65Q80TATXXU", "GQ49Q80TGTXZG"]),
        ("Samsung QN90A", &["QN65QN90AAFXZA", "QE55QN90AATXXU"]),
        ("LG OLEDC1", &["OLED55C1PUB", "OLED65C14LB.AEU"]),
        ("LG NANO86N", &["65NANO866NA", "55NANO86TNA.AEU"]),
        ("LG UN73", &["55UN7300PUF", "43UN73006LC"]),
        ("Sony X85J", &["KD-55X85J", "KD-43X85JU"]),
        ("Sony A80K", &["XR-55A80K", "XR-77A80K"]),
        ("Vizio V5-J", &["V505-J09", "V655-J04"]),
        ("Vizio MQ7-J", &["M55Q7-J01", "M65Q7-J01"]),
        ("TCL S435", &["55S435", "43S435-CA"]),
        ("TCL QM7K", &["65QM7K"]),
        ("Hisense A6G", &["55A6G", "43A6GTUK"]),
        ("Hisense B7500", &["H55B7500UK", "H43B7500"]),
        ("Hisense R6G", &["50R6G"]),
    ];
    for (family, models) in families {
        models.iter().for_each(|model| assert_eq!(family_of_model(model), family, "{model}"));
    }
    for unknown in ["AFTMM", "BRAVIA 4K VH2", "Model A", "UN43TU8000 Pro", ""] {
        assert_eq!(family_of_model(unknown), unknown);
    }
}

#[test]
fn reports_go_by_family_and_by_age_in_order() {
    let models = ["UN43TU8000FXZA", "UE55TU8000UXXU", "Box 1", "Box 2", "Box 3", "Box 3"];
    let ages_ms = [0, 900_000, 3_600_000, 7_200_000, 14_400_000, 28_800_000];
    let mut summaries: Vec<_> =
        (0..6).map(|at| summary(&at.to_string(), 0, models[at], &[1])).collect();
    summaries.iter_mut().zip(ages_ms).for_each(|(summary, ms)| summary["ageMs"] = json!(ms));
    summaries[2]["device"]["family"] = json!("Box 2");
    let folder = Folder::with(&summaries);
    let sessions_by = |dimension: &str| -> Value {
        let rows = folder.report(&["--by", dimension, "--sort", "key"]);
        rows.iter().map(|row| json!([row["key"][dimension], row["sessions"]])).collect()
    };
    assert_eq!(sessions_by("family"), json!([["Box 2", 2], ["Box 3", 2], ["Samsung TU8000", 2]]));
    assert_eq!(sessions_by("age"), json!(ages_ms.map(|ms| json!([age_band(Some(ms)), 1]))));
    assert_eq!([899_999, 900_000].map(|ms| age_band(Some(ms))), ["0-0.25h", "0.25-1h"]);
}

#[test]
fn sessions_of_one_cohort_give_no_interval_and_a_cohort_past_31_is_refused() {
    let in_cohort = |number: u64, cohort: u32| {
        let mut summary = summary(&number.to_string(), 0, "A", &[1000 * (number + 1)]);
        summary["cohort"] = json!(cohort);
        summary
    };
    let folder = Folder::with(&(0..40).map(|number| in_cohort(number, 7)).collect::<Vec<_>>());
    assert_eq!(folder.report(&[])[0]["intervals"].get("p50"), None);
    let reply = folder.serve(&[]).post(&in_cohort(99, 32).to_string());
    assert!(reply.status == 400 && reply.body.contains("cohort is 32"), "{}", reply.body);
}

#[test]
fn the_long_tail_has_many_models_in_few_families_and_a_limit_keeps_the_first_rows() {
    let folder = Folder::new();
    folder.run(&["simulate", "--long-tail", "--sessions", "400"]);
    let models = folder.report(&["--by", "model"]);
    let families = folder.report(&["--by", "family", "--signal", "timing.open-screen"]);
    assert!(
        families.len() > 20 && families.len() < models.len(),
        "{} {}",
        models.len(),
        families.len()
    );
    assert_eq!(folder.report(&["--by", "model", "--limit", "7"]), models[..7]);
    let labels = folder.json(&["labels", "--app", "synthetic-tv"]);
    let model = labels["labels"].as_array().unwrap().iter().find(|row| row["label"] == "model");
    assert_eq!(model.unwrap()["used"], models.len());
}
