//! The made-up fleet's models and what happens to them. No real device is described.

use super::parts::labels;
use loopscope_summary::Labels;

pub const VERSIONS: [&str; 4] = ["2.8.0", "2.9.0", "2.10.0", "2.11.0"];

pub struct Activity {
    pub context: [(&'static str, &'static str); 2],
    pub share: f64,
}

pub const ACTIVITIES: [Activity; 4] = [
    Activity { context: [("screen", "home"), ("activity", "idle")], share: 0.33 },
    Activity { context: [("screen", "player"), ("activity", "idle")], share: 0.40 },
    Activity { context: [("screen", "grid"), ("activity", "scrolling")], share: 0.22 },
    Activity { context: [("screen", "player"), ("activity", "scrolling")], share: 0.05 },
];

pub struct Model {
    name: &'static str,
    chipset: &'static str,
    user_agent: &'static str,
    pub popularity: f64,
    /// The median `lag` of each activity.
    pub typical_ms: [f64; 4],
    /// How much samples vary within a session, and how much sessions vary: sigmas of log-normals.
    pub blur: f64,
    pub spread: f64,
    pub clock_step_ms: f64,
    pub crash_share: f64,
    /// The median of `cpu`.
    pub cpu_ms: f64,
    /// The share of windows to which the last version adds an uncaught error.
    pub release_error_share: f64,
    /// How much slower the last version and the firmware update make it.
    release_factor: f64,
    firmware_factor: f64,
}

const TIZEN: &str =
    "Mozilla/5.0 (SMART-TV; LINUX; Tizen 5.5) AppleWebKit/537.36 69.0.3497.106/5.5 TV";
const WEBOS: &str =
    "Mozilla/5.0 (Web0S; Linux/SmartTV) AppleWebKit/537.36 Chrome/87.0.4280.0 WebAppManager";
const WPE: &str = "Mozilla/5.0 (Linux) AppleWebKit/605.1.15 Version/16.0 Safari/605.1.15 WPE";
const DESKTOP: &str =
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36";

const FOUR_MODES: Model = Model {
    name: "Model A",
    chipset: "Chipset X",
    user_agent: TIZEN,
    popularity: 3.0,
    typical_ms: [3.0, 12.0, 45.0, 160.0],
    blur: 0.16,
    spread: 0.12,
    clock_step_ms: 0.005,
    crash_share: 0.01,
    cpu_ms: 1.6,
    release_error_share: 0.0,
    release_factor: 1.0,
    firmware_factor: 1.0,
};
const COARSE_CLOCK: Model = Model {
    name: "Model D",
    chipset: "Chipset Z",
    user_agent: WPE,
    popularity: 2.0,
    typical_ms: [18.0, 40.0, 95.0, 210.0],
    blur: 0.2,
    clock_step_ms: 1.0,
    crash_share: 0.05,
    cpu_ms: 3.5,
    ..FOUR_MODES
};

pub const CAST: [Model; 6] = [
    Model { release_factor: 1.35, ..FOUR_MODES },
    // The same activities, blurred into one hill.
    Model {
        name: "Model B",
        chipset: "Chipset Y",
        typical_ms: [9.0, 18.0, 42.0, 110.0],
        blur: 0.6,
        spread: 0.3,
        crash_share: 0.03,
        cpu_ms: 2.2,
        ..FOUR_MODES
    },
    Model {
        name: "Model C",
        chipset: "Chipset W",
        user_agent: WEBOS,
        typical_ms: [0.9, 2.4, 2.9, 7.0],
        blur: 0.2,
        crash_share: 0.003,
        cpu_ms: 0.6,
        release_error_share: 0.08,
        ..FOUR_MODES
    },
    COARSE_CLOCK,
    // Desktop browsers in a lab, to which a partner's API gives the identity of the real box.
    Model {
        user_agent: DESKTOP,
        popularity: 0.7,
        typical_ms: [0.3, 0.5, 1.1, 2.2],
        clock_step_ms: 0.1,
        crash_share: 0.0,
        cpu_ms: 0.1,
        ..COARSE_CLOCK
    },
    Model {
        name: "Model E",
        user_agent: WEBOS,
        popularity: 2.0,
        typical_ms: [4.0, 14.0, 38.0, 120.0],
        firmware_factor: 1.4,
        ..FOUR_MODES
    },
];

pub fn is_latest(version: &str) -> bool {
    VERSIONS.last() == Some(&version)
}

impl Model {
    pub fn release_slowdown(&self, version: &str) -> f64 {
        if is_latest(version) { self.release_factor } else { 1.0 }
    }

    pub fn firmware_slowdown(&self, is_updated: bool) -> f64 {
        if is_updated { self.firmware_factor } else { 1.0 }
    }

    /// The median `lag` of the activity that has this context.
    pub fn typical_ms_in(&self, context: &Labels) -> f64 {
        let is_it = |activity: &Activity| {
            activity.context.iter().all(|(key, value)| context[*key] == *value)
        };
        self.typical_ms[ACTIVITIES.iter().position(is_it).unwrap_or_default()]
    }

    /// WebKit does not tell the size of its heap.
    pub fn has_heap(&self) -> bool {
        self.user_agent != WPE
    }

    pub fn is_tizen(&self) -> bool {
        self.user_agent == TIZEN
    }

    pub fn device(&self, is_updated: bool) -> Labels {
        let firmware = if is_updated && self.firmware_factor != 1.0 { "5.0" } else { "4.2" };
        let identity = [("brand", "Synthetic"), ("model", self.name), ("chipset", self.chipset)];
        labels(identity)
            .into_iter()
            .chain(labels([("firmware", firmware), ("userAgent", self.user_agent)]))
            .collect()
    }
}
