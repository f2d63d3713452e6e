//! State machines.

use crate::arguments::{Growing, Name, array, create, ends_with, free, need, read, unknown};
use crate::status::{Result, Status, guard, invalid};
use std::mem::MaybeUninit;
use throng::{Machine, Motion, Profile};

/// Holds while the parameter is greater than the limit.
pub const CONDITION_ABOVE: u32 = 0;
/// Holds while the parameter is less than the limit.
pub const CONDITION_BELOW: u32 = 1;
/// Holds while the parameter is positive; taking the transition sets it to 0.
pub const CONDITION_TRIGGER: u32 = 2;

/// One thing that a transition waits for.
#[repr(C)]
pub struct Condition {
    /// The name of a parameter.
    pub parameter: Name,
    /// A `THRONG_CONDITION_` constant.
    pub test: u32,
    /// What the parameter is compared with.
    pub limit: f32,
}

/// A fade from one state to another, which starts when all its conditions hold.
#[repr(C)]
pub struct Transition<'a> {
    /// Set by `THRONG_INIT`.
    pub size: usize,
    /// The state that it leaves, or null for any but `to`.
    pub from: Name,
    /// The state that it enters.
    pub to: Name,
    /// What must hold.
    pub conditions: *const Condition,
    /// How many there are.
    pub condition_count: usize,
    /// Makes some bones fade sooner or later than others; may be null.
    pub profile: Option<&'a Profile>,
    /// The length of the fade; 0 is a cut.
    pub seconds: f32,
    /// The share of its motion, up to 1, that the state must have played.
    pub exit_at: f32,
    /// Whether other transitions wait for the end of its fade.
    pub uninterruptible: bool,
    /// Whether the new state starts at its beginning even where it could keep in step.
    pub restart: bool,
    /// Never read. It fills the struct up, so that a later field changes its size.
    pub reserved: [MaybeUninit<u8>; 6],
}

// SAFETY: it starts with its size, and holds only numbers, flags and pointers that may be null.
unsafe impl Growing for Transition<'_> {}
ends_with!(Transition<'static>, reserved);

impl Transition<'_> {
    fn get(&self, conditions: &[Condition]) -> Result<throng::Transition> {
        let mut fade = match self.from.optional()? {
            Some(from) => throng::Transition::new(from, self.to.text()?, self.seconds),
            None => throng::Transition::from_any(self.to.text()?, self.seconds),
        };
        for Condition { parameter, test, limit } in conditions {
            fade = match *test {
                CONDITION_ABOVE => fade.above(parameter.text()?, *limit),
                CONDITION_BELOW => fade.below(parameter.text()?, *limit),
                CONDITION_TRIGGER => fade.trigger(parameter.text()?),
                other => return Err(unknown("CONDITION", other)),
            };
        }
        if let Some(profile) = self.profile {
            fade = fade.profile(profile);
        }
        if self.exit_at != 0.0 {
            fade = fade.exit_at(self.exit_at);
        }
        if self.uninterruptible {
            fade = fade.uninterruptible();
        }
        Ok(if self.restart { fade.restart() } else { fade })
    }
}

/// A machine may have thousands of parts, too many to copy for each one that is added.
fn extend(machine: &mut Machine, add: impl FnOnce(Machine) -> Machine) {
    *machine = add(std::mem::replace(machine, Machine::new("")));
}

/// Makes a state machine without states.
#[unsafe(no_mangle)]
pub extern "C" fn throng_machine_new(name: Name, machine: Option<&mut *mut Machine>) -> Status {
    create(machine, || Ok(Machine::new(name.text()?)))
}

/// Adds a state. Characters start in the first.
#[unsafe(no_mangle)]
pub extern "C" fn throng_machine_add_state(
    machine: Option<&mut Machine>,
    name: Name,
    motion: Option<&Motion>,
) -> Status {
    guard(|| {
        let (name, motion) = (name.text()?, need(motion)?);
        extend(need(machine)?, |machine| machine.state(name, motion.clone()));
        Ok(())
    })
}

/// Adds a state that is a copy of another machine, whose states are then called `name/state`. A
/// transition to the whole enters its first state. One from the whole leaves any of its states, or
/// with `exit_at` only its last. Its own transitions give way to the outer machine's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_nest(
    machine: *mut Machine,
    name: Name,
    inner: Option<&Machine>,
) -> Status {
    guard(|| {
        let (name, inner) = (name.text()?, need(inner)?);
        if std::ptr::eq(inner, machine) {
            return Err(invalid("a machine cannot be nested in itself; make a second one"));
        }
        // SAFETY: the crate's contract, and it is not the machine that `inner` refers to.
        extend(need(unsafe { machine.as_mut() })?, |machine| machine.nest(name, inner.clone()));
        Ok(())
    })
}

/// Adds a transition, which gives way to those added before it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn throng_machine_add_transition(
    machine: Option<&mut Machine>,
    transition: *const Transition,
) -> Status {
    guard(|| {
        // SAFETY: the crate's contract.
        let given = unsafe { read(transition) }?;
        // SAFETY: the crate's contract.
        let fade = given.get(unsafe { array(given.conditions, given.condition_count) }?)?;
        extend(need(machine)?, |machine| machine.transition(fade));
        Ok(())
    })
}

/// Frees a state machine.
#[unsafe(no_mangle)]
pub extern "C" fn throng_machine_free(machine: Option<Box<Machine>>) {
    free(machine);
}
