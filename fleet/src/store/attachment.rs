//! The dimensions of a plugin's evidence.

use crate::model::time;
use crate::store::Attachment;

impl Attachment {
    /// Its value of a dimension that holds for the whole window; empty where it has none.
    pub fn value(&self, dimension: &str) -> String {
        match dimension {
            "session" => self.session.clone(),
            "day" => time::day(self.time_ms),
            "hour" => time::hour(self.time_ms),
            name => self.labels.get(name).cloned().unwrap_or_default(),
        }
    }
}
