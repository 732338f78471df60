//! Reads a user agent once, and remembers the result. A fleet sends each string many times.

use super::{browser, hardware, platform};
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

/// A large fleet has some 43,000.
const MAX_REMEMBERED: usize = 60_000;

static REMEMBERED: LazyLock<Mutex<HashMap<Box<str>, Arc<Reading>>>> = LazyLock::new(Mutex::default);

/// All that the string alone tells. Any part can be empty.
pub struct Reading {
    pub platform: &'static str,
    pub browser: String,
    pub brand: String,
    pub model: String,
    pub chipset: String,
    pub firmware: String,
}

impl Reading {
    pub fn of(user_agent: &str) -> Arc<Self> {
        let remembered = || REMEMBERED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(reading) = remembered().get(user_agent) {
            return reading.clone();
        }
        let reading = Arc::new(Self::read(user_agent));
        let mut remembered = remembered();
        if remembered.len() >= MAX_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(user_agent.into(), reading.clone());
        reading
    }

    fn read(user_agent: &str) -> Self {
        let platform = platform::of(user_agent);
        let hardware = hardware::of(user_agent, platform);
        let engine = browser::engine(user_agent);
        Self {
            platform,
            browser: engine.map(|(name, major)| format!("{name} {major}")).unwrap_or_default(),
            brand: hardware.brand.into(),
            model: hardware.model.into(),
            chipset: hardware.chipset.into(),
            firmware: hardware.firmware.into(),
        }
    }
}
