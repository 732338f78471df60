//! The verdicts on the device's tier.

use super::sim::{LAG_ONLY, Sim};

fn block_each_second(sim: &mut Sim, block_ms: f64, seconds: u32) {
    for _ in 0..seconds {
        sim.block(block_ms);
        sim.idle(1000.0 - block_ms);
    }
}

#[test]
fn the_verdict_follows_the_p90_of_lag() {
    // The p90 is 100 ms less than the block.
    for (block_ms, verdict) in [(90.0, None), (165.0, Some(1)), (400.0, Some(2))] {
        let mut sim = Sim::started(1, 10.0, LAG_ONLY);
        block_each_second(&mut sim, block_ms, 60);
        assert_eq!(sim.world().verdicts.iter().copied().max(), verdict, "{block_ms} ms");
    }
}

#[test]
fn a_slow_device_is_found_within_minutes_at_the_default_interval() {
    let mut sim = Sim::started(2, 1000.0, LAG_ONLY);
    block_each_second(&mut sim, 500.0, 200);
    assert!(sim.world().verdicts.contains(&2));
}

#[test]
fn neither_a_busy_launch_nor_one_long_stall_gives_a_verdict() {
    for seed in 0..20 {
        for interval_ms in [10.0, 100.0, 1000.0] {
            let mut sim = Sim::started(seed, interval_ms, LAG_ONLY);
            block_each_second(&mut sim, 900.0, 10);
            sim.idle(200_000.0 + seed as f64 * 700.0);
            sim.block(20_000.0);
            sim.idle(200_000.0);
            assert_eq!(sim.world().verdicts, [0u8; 0], "seed {seed} at {interval_ms} ms");
        }
    }
}
