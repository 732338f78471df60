//! Turns the windows that have a plugin's evidence into rows.

use crate::model::attachment::Attachment;
use crate::model::dimensions::age_band_index;
use crate::model::record::session_hash;
use crate::model::time::HOUR_MS;
use crate::stats::table::{Catalog, Device, NO_CONTEXT, Reading, Row};

/// The milliseconds of `window`, with no part of them counted yet.
pub fn row_of_attachment(window: &Attachment, catalog: &mut Catalog) -> Row {
    let has_cohort = window.cohort.is_some();
    let device = Device { one_in: window.one_in as u32, has_cohort, ..Device::default() };
    let label = |name: &str| window.labels.get(name).map_or("", String::as_str);
    let values = Vec::from_iter(catalog.device_labels().map(label));
    Row {
        session: session_hash(&window.session),
        device: catalog.add_device(device, &values),
        context: NO_CONTEXT,
        hour: (window.time_ms / HOUR_MS) as u32,
        age: window.age_ms.map(|age_ms| age_band_index(age_ms) as u8),
        group: window.jackknife_group(),
        whole: window.duration_ms as f32,
        weight: window.one_in as f32,
        test_weight: 1.0,
        represented_ms: ((window.duration_ms * window.one_in) as f64 / window.sample_rate) as f32,
        reading: Reading::Part(0.0),
    }
}
