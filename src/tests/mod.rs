//! The probe on a simulated event loop, where every wait is known exactly.

mod accounting;
mod accuracy;
mod cpu;
mod encoding;
mod freezes;
mod input;
mod rounds;
mod sim;
mod suspension;
mod tiers;
mod timings;
mod windows;
