//! Graphs: stored ones, and those that are put together here.

mod machine;
mod motion;
mod states;

use crate::arguments::{Name, answer, change, create, free, handles, need};
use crate::program::{Parameter, add, mirror_map};
use crate::status::{Result, Status};
use throng::{Archive, Graph, Layer, Machine, Mask, Motion, Program, ProgramBuilder};

/// A number that a graph reads.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Control {
    /// The name of a parameter, or null.
    pub parameter: Name,
    /// The number, if there is no parameter.
    pub constant: f32,
}

impl Control {
    fn get(self) -> Result<throng::Control> {
        Ok(self.parameter.optional()?.map_or(self.constant.into(), Into::into))
    }
}

/// Takes the stored graph of a name. Clips that it plays through retarget maps come from `others`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_archive_graph(
    archive: Option<&Archive>,
    name: Name,
    others: *const Option<&Archive>,
    count: usize,
    graph: Option<&mut *mut Graph>,
) -> Status {
    create(graph, || {
        // SAFETY: the crate's contract.
        let others = unsafe { handles(others, count) }?;
        Ok(need(archive)?.graph(name.text()?, &others)?)
    })
}

/// Makes a graph that plays one motion for ever.
#[unsafe(no_mangle)]
pub extern "C" fn throng_graph_from_motion(
    motion: Option<&Motion>,
    graph: Option<&mut *mut Graph>,
) -> Status {
    create(graph, || Ok(Graph::play(need(motion)?.clone())))
}

/// Makes a graph that plays a state machine.
#[unsafe(no_mangle)]
pub extern "C" fn throng_graph_from_machine(
    machine: Option<&Machine>,
    graph: Option<&mut *mut Graph>,
) -> Status {
    create(graph, || Ok(Graph::machine(need(machine)?.clone())))
}

/// Frees a graph.
#[unsafe(no_mangle)]
pub extern "C" fn throng_graph_free(graph: Option<Box<Graph>>) {
    free(graph);
}

/// Sets the value that a parameter has in a new character. It is 0 otherwise.
#[unsafe(no_mangle)]
pub extern "C" fn throng_graph_set_initial(
    graph: Option<&mut Graph>,
    parameter: Name,
    value: f32,
) -> Status {
    change(graph, |graph| Ok(graph.parameter(parameter.text()?, value)))
}

/// Applies another graph, of additive clips. The mask may be null.
#[unsafe(no_mangle)]
pub extern "C" fn throng_graph_additive(
    graph: Option<&mut Graph>,
    top: Option<&Graph>,
    weight: Control,
    mask: Option<&Mask>,
) -> Status {
    change(graph, |graph| Ok(graph.additive(need(top)?.clone(), weight.get()?, mask)))
}

/// Lays another graph over some bones, in local space.
#[unsafe(no_mangle)]
pub extern "C" fn throng_graph_overlay(
    graph: Option<&mut Graph>,
    top: Option<&Graph>,
    weight: Control,
    mask: Option<&Mask>,
) -> Status {
    change(graph, |graph| Ok(graph.overlay(need(top)?.clone(), weight.get()?, need(mask)?)))
}

/// Lays a setting's overlay on a graph, in root space.
#[unsafe(no_mangle)]
pub extern "C" fn throng_graph_layer(
    graph: Option<&mut Graph>,
    setting: Option<&Layer>,
    weight: Control,
) -> Status {
    change(graph, |graph| Ok(graph.layer(need(setting)?, weight.get()?)))
}

/// Mirrors a graph where `enabled` is over 0.5, by an archive's map of a name, or with null its first.
#[unsafe(no_mangle)]
pub extern "C" fn throng_graph_mirror(
    graph: Option<&mut Graph>,
    archive: Option<&Archive>,
    map: Name,
    enabled: Control,
) -> Status {
    change(graph, |graph| Ok(graph.mirror(&mirror_map(archive, map)?, enabled.get()?)))
}

/// Pushes a graph's pose. Its mistakes are reported when the program is built.
#[unsafe(no_mangle)]
pub extern "C" fn throng_program_graph(
    builder: Option<&mut ProgramBuilder>,
    graph: Option<&Graph>,
) -> Status {
    add(builder, |builder| Ok(builder.graph(need(graph)?)))
}

/// Finds the parameter of a name, which the builder or a graph declared.
#[unsafe(no_mangle)]
pub extern "C" fn throng_program_find_parameter(
    program: Option<&Program>,
    name: Name,
    parameter: Option<&mut Parameter>,
) -> Status {
    answer(parameter, || Ok(need(program)?.parameter(name.text()?)?.to_bits()))
}
