//! Gives each range its space and its registers, as DXC does.

use hlslc_binding::Spaces;
use hlslc_diagnostics::Diagnostic;
use hlslc_diagnostics::message::interface as message;
use hlslc_interface::{Extent, Interface, Resource, ResourceFlags, ResourceId};
use hlslc_target::Stage;
use smallvec::SmallVec;

use crate::description::Range;
use crate::options::Options;

/// One more than the last register.
const REGISTERS: u64 = 1 << 32;

/// A range, and what it holds of the interface.
pub struct Request<'a> {
    pub id: ResourceId,
    pub resource: &'a Resource,
    /// It holds only this one of an array.
    pub element: Option<u32>,
    pub range: Range,
}

fn count(extent: &Extent) -> u64 {
    extent.count().map_or(REGISTERS, u64::from)
}

/// The requests of a class are neighbours. Those that name no register take the first that are free, in order, or in a
/// library are left for the linker.
pub fn allocate(
    requests: &mut [Request<'_>],
    Interface { resources, .. }: &Interface,
    stage: Stage,
    options: &Options<'_>,
) -> Result<(), Diagnostic> {
    let usual_space = options.binding_space.unwrap_or(if stage == Stage::Library { Range::UNBOUND } else { 0 });
    for requests in requests.chunk_by_mut(|a, b| a.range.ty.class == b.range.ty.class) {
        let (class, mut spaces) = (requests[0].range.ty.class, Spaces::default());
        for resource in resources.iter().filter(|it| options.reserves_unused_registers && it.kind.class() == class) {
            if let Some(register) = resource.requested_register {
                spaces.at(resource.space).reserve(register, count(&resource.extent));
            }
        }
        for is_named in [true, false] {
            for Request { resource, element, range, .. } in requests.iter_mut() {
                let count = count(&range.extent);
                if resource.requested_register.is_some() != is_named {
                    continue;
                }
                let has_space =
                    is_named || resource.flags.contains(ResourceFlags::NAMES_SPACE) || resource.is_implicit();
                range.space = if has_space { resource.space } else { usual_space };
                if !is_named && usual_space == Range::UNBOUND {
                    range.first = Range::UNBOUND;
                    continue;
                }
                let space = spaces.at(range.space);
                let named = resource.requested_register.map(|first| u64::from(first) + u64::from(element.unwrap_or(0)));
                let first = named.unwrap_or_else(|| space.allocate_from(0, count));
                space.reserve(first, count);
                if first + if count == REGISTERS { 1 } else { count } > REGISTERS {
                    return Err(message::no_free_register(
                        resource.location,
                        &resource.name,
                        class.letter(),
                        range.space,
                    ));
                }
                range.first = first as u32;
            }
        }
        check_overlap(requests, usual_space != Range::UNBOUND)?;
    }
    Ok(())
}

fn check_overlap(requests: &[Request<'_>], binds_all: bool) -> Result<(), Diagnostic> {
    let is_bound = |request: &&Request<'_>| binds_all || request.resource.requested_register.is_some();
    let mut ordered: SmallVec<[_; 16]> = requests.iter().filter(is_bound).collect();
    ordered.sort_by_key(|request| (request.range.space, request.range.first));
    for [earlier, later] in ordered.array_windows() {
        let (first, second) = (&earlier.range, &later.range);
        if first.space == second.space && first.last() >= second.first {
            let at = later.resource.location;
            return Err(message::ranges_overlap(at, &first.name, &second.name, first.ty.class.letter(), second.first));
        }
    }
    Ok(())
}
