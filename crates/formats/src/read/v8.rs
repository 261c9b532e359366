//! V8's `.cpuprofile` files.

use flamewalk_core::{TraceBuilder, Unit};

use crate::api::error::ReadError;
use crate::api::format::Format;
use crate::api::head::Head;
use crate::api::on_demand::on_demand;
use crate::common::buffering::{BufferingReader, malformed};
use crate::common::cpu_profile::Profile;
use crate::common::stacks::{AnonymousNames, SAMPLES, Stacks, TIME, choose_type, sampled_track};
use crate::common::{buffering, json_args};

pub(crate) static FORMAT: Format = json_args::format(
    "cpuprofile",
    "V8 CPU profile",
    |head| {
        head.keys(&[], &["nodes.callFrame", "head.functionName", "head.callFrame", "timeDeltas"])
    },
    on_demand!("cpuprofile", BufferingReader::reader(read)),
);

const HEAP_PROFILE: ReadError = ReadError::Unsupported {
    kind: "a V8 heap profile",
    advice: "Open it in the Memory panel of Chrome's DevTools. For a CPU profile, run `node --cpu-prof`",
};

fn read(bytes: &[u8], wanted: Option<&str>, out: &mut TraceBuilder) -> Result<(), ReadError> {
    let profile = buffering::value(bytes).map(Profile::upgraded).and_then(|profile| {
        match profile.nodes.is_empty() || profile.samples.is_empty() {
            true => Err(malformed("the profile", "it has no `nodes` or no `samples`")),
            false => Ok(profile),
        }
    });
    let profile = profile.map_err(|error| {
        if Head::new(bytes).has("head.selfSize") { HEAP_PROFILE } else { error }
    })?;
    let is_counted = choose_type(&[TIME, SAMPLES], 0, wanted, out) == 1;
    out.set_unit(if is_counted { Unit::Samples } else { Unit::Nanoseconds });
    let names = AnonymousNames::new(profile.functions());
    let track = sampled_track("0", "0", "JavaScript", out);
    let mut stacks = Stacks::default();
    profile.weigh_lines(is_counted, &mut stacks, out);
    profile.draw(track, is_counted, &names, &mut stacks, out)
}
