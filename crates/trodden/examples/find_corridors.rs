//! Finds the corridors of a simulated fleet, and hands them to the `geo` crates: `cargo run --example find_corridors`.

use geo_types::LineString;
use trodden::{
    CorridorOptions, Silent,
    corridors::StreamOptions,
    find_corridors,
    simulate::{Scenario, Simulation},
};

fn main() -> trodden::Result<()> {
    let (fixes, _) =
        Simulation::new(&Scenario { fares: 1000, stands: 4, ..Scenario::default() })?.into_fixes();
    let corridors = find_corridors(fixes, &StreamOptions::default(), &CorridorOptions::default(), &Silent)?;
    for corridor in &corridors.all {
        let line = LineString::from(corridor);
        println!("{:.0} m with {} objects, from {:?}", corridor.length_m, corridor.objects, line[0]);
    }
    Ok(())
}
