//! Values that are stored as plain numbers for one character, and are symbolic for a block.

use std::convert::Infallible;
use throng_kernels::{Scalar, Value, revise};

/// Some neighbouring numbers of a character's state.
pub(crate) trait Stored: bytemuck::Pod {
    /// The same numbers for every lane of a block.
    type Lanes: Copy;
    /// How many numbers there are.
    const NUMBERS: usize = size_of::<Self>() / size_of::<f32>();

    /// Takes the numbers in the order that they are stored in.
    fn gather(next: &mut impl FnMut() -> Scalar) -> Self::Lanes;
    /// Appends the numbers in that order.
    fn scatter(lanes: Self::Lanes, numbers: &mut Vec<Scalar>);
}

impl Stored for f32 {
    type Lanes = Scalar;

    fn gather(next: &mut impl FnMut() -> Scalar) -> Scalar {
        next()
    }

    fn scatter(lanes: Scalar, numbers: &mut Vec<Scalar>) {
        numbers.push(lanes);
    }
}

impl<const N: usize> Stored for [f32; N] {
    type Lanes = Value<N>;

    fn gather(next: &mut impl FnMut() -> Scalar) -> Value<N> {
        const { assert!(N <= 4, "a longer list is a `FieldList`") };
        Value::join(std::array::from_fn(|_| next()))
    }

    fn scatter(lanes: Value<N>, numbers: &mut Vec<Scalar>) {
        numbers.extend(lanes.split());
    }
}

/// Declares `struct Name / NameInLanes { … }`: one struct as a character's state holds it, and one
/// with the same fields as a tape has them. Each field is an `f32`, an array of up to four,
/// or another such struct.
macro_rules! fields {
    ($(
        $(#[$doc:meta])*
        $visibility:vis struct $name:ident / $lanes:ident {
            $($(#[$field_doc:meta])* $field:ident: $kind:ty,)*
        }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        $visibility struct $name {
            $($(#[$field_doc])* pub $field: $kind,)*
        }

        #[doc = concat!("A [`", stringify!($name), "`] for every lane of a block.")]
        #[derive(Clone, Copy)]
        $visibility struct $lanes {
            $(pub $field: <$kind as $crate::state::Stored>::Lanes,)*
        }

        impl $crate::state::Stored for $name {
            type Lanes = $lanes;

            fn gather(next: &mut impl FnMut() -> throng_kernels::Scalar) -> $lanes {
                $lanes { $($field: <$kind as $crate::state::Stored>::gather(next),)* }
            }

            fn scatter(lanes: $lanes, numbers: &mut Vec<throng_kernels::Scalar>) {
                $(<$kind as $crate::state::Stored>::scatter(lanes.$field, numbers);)*
            }
        }
    )*};
}
pub(crate) use fields;

/// The numbers as quads. `filler` gives the rest of the last one, by their places among them all.
pub(super) fn quads<T: Stored>(lanes: T::Lanes, filler: impl Fn(usize) -> Scalar) -> Vec<Value<4>> {
    let mut numbers = Vec::new();
    T::scatter(lanes, &mut numbers);
    numbers.extend((T::NUMBERS..T::NUMBERS.next_multiple_of(4)).map(filler));
    numbers.as_chunks().0.iter().copied().map(Value::join).collect()
}

/// `on` where the switch is positive, else `off`, with one select for each quad.
pub(crate) fn switched<T: Stored>(switch: Scalar, on: T::Lanes, off: T::Lanes) -> T::Lanes {
    let [on, off] = [on, off].map(|lanes| quads::<T>(lanes, |_| 0.0.into()));
    let chosen = on.into_iter().zip(off).map(|(on, off)| switch.if_positive(on, off));
    let mut numbers = chosen.flat_map(Value::split);
    T::gather(&mut || numbers.next().expect("the quads hold every number"))
}

/// As [`switched`] for several, with a switch that is seldom on: a block in which it is off does not
/// work out `on`.
pub(crate) fn seldom_switched<T: Stored, const N: usize>(
    switch: Scalar,
    on: impl FnOnce() -> [T::Lanes; N],
    off: [T::Lanes; N],
) -> [T::Lanes; N] {
    let all = |lanes: [T::Lanes; N]| lanes.map(|own| quads::<T>(own, |_| 0.0.into())).concat();
    let Ok(chosen) = revise(switch, &all(off), |_| Ok::<_, Infallible>(all(on())));
    let mut each = chosen.chunks(T::NUMBERS.div_ceil(4));
    std::array::from_fn(|_| {
        let mut numbers = each.next().into_iter().flatten().copied().flat_map(Value::split);
        T::gather(&mut || numbers.next().expect("the quads hold every number"))
    })
}
