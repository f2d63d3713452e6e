//! Turns what C passes in into Rust values, and results into what C reads.

use crate::status::{Failure, Result, Status, guard, invalid};
use std::ffi::{CStr, c_char};
use std::hash::{Hash, Hasher};
use std::path::Path;

/// More than any struct of this API will ever take; a larger size is one that was never set.
const MAX_STRUCT_BYTES: usize = 4096;

/// Text in UTF-8 that ends with a zero byte. It is copied if it is needed after the call.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Name(*const c_char);

impl Name {
    fn bytes(&self) -> Option<&[u8]> {
        // SAFETY: only C makes a name, under the contract that it is null or a live string.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub(crate) fn optional(&self) -> Result<Option<&str>> {
        let text = |bytes| {
            str::from_utf8(bytes)
                .map_err(|_| invalid(format!("\"{}\" is not UTF-8", bytes.escape_ascii())))
        };
        self.bytes().map(text).transpose()
    }

    pub(crate) fn text(&self) -> Result<&str> {
        self.optional()?.ok_or_else(|| invalid("a name is null; pass a string"))
    }

    /// Unix names files by bytes in any encoding; elsewhere a path is UTF-8.
    pub(crate) fn path(&self) -> Result<&Path> {
        #[cfg(unix)]
        if let Some(bytes) = self.bytes() {
            return Ok(
                <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).as_ref()
            );
        }
        self.text().map(Path::new)
    }
}

/// Hashes the text rather than its address, since a host may reuse the memory for another name.
impl Hash for Name {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.bytes().hash(hasher);
    }
}

/// Text in UTF-8 with no zero byte after it: print it with `%.*s`. It lasts as long as the handle
/// that it came from.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Text {
    /// The first byte.
    pub bytes: *const c_char,
    /// How many bytes there are.
    pub length: usize,
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        let first = if text.is_empty() { "\0" } else { text };
        Self { bytes: first.as_ptr().cast(), length: text.len() }
    }
}

#[cold]
fn null<T>() -> Failure {
    let kind = std::any::type_name::<T>().rsplit([':', ' ', '&']).next().unwrap_or_default();
    let kind = kind.split(['<', '>']).next().unwrap_or_default();
    invalid(format!("a pointer to {kind} is null; pass a valid one"))
}

/// Refuses a null pointer.
pub(crate) fn need<T>(pointer: Option<T>) -> Result<T> {
    pointer.ok_or_else(null::<T>)
}

/// The item at an index.
pub(crate) fn nth<T>(
    kind: &str,
    mut items: impl ExactSizeIterator<Item = T>,
    index: usize,
) -> Result<T> {
    let count = items.len();
    let missing = || format!("there is no {kind} {index}; there are {count}, counted from 0");
    items.nth(index).ok_or_else(|| invalid(missing()))
}

/// Refuses a number that is none of a group of constants.
pub(crate) fn unknown(group: &str, value: u32) -> Failure {
    invalid(format!("{value} is none of the THRONG_{group}_ constants"))
}

/// Runs a call that has a result. Nothing is done if there is nowhere to put it.
pub(crate) fn answer<T>(out: Option<&mut T>, body: impl FnOnce() -> Result<T>) -> Status {
    guard(|| {
        let out = need(out)?;
        body().map(|value| *out = value)
    })
}

/// Runs a call that makes a handle, which is null if the call fails.
pub(crate) fn create<T>(mut out: Option<&mut *mut T>, body: impl FnOnce() -> Result<T>) -> Status {
    out.iter_mut().for_each(|out| **out = std::ptr::null_mut());
    answer(out, || Ok(Box::into_raw(Box::new(body()?))))
}

/// A handle that stays its owner's, or null.
pub(crate) fn lend<T>(handle: Option<&T>) -> *const T {
    handle.map_or(std::ptr::null(), std::ptr::from_ref)
}

/// Runs a builder's method on a handle, which is left as it was if that fails.
pub(crate) fn change<T: Clone>(
    handle: Option<&mut T>,
    body: impl FnOnce(T) -> Result<T>,
) -> Status {
    guard(|| {
        let handle = need(handle)?;
        body(handle.clone()).map(|changed| *handle = changed)
    })
}

pub(crate) fn free<T>(handle: Option<Box<T>>) {
    guard(|| {
        drop(handle);
        Ok(())
    });
}

fn check_array<T>(items: *const T, count: usize) -> Result<()> {
    if items.is_null() {
        return Err(null::<T>());
    }
    if !items.is_aligned() || std::alloc::Layout::array::<T>(count).is_err() {
        return Err(invalid(format!("an array of {count} items is misaligned or too long")));
    }
    Ok(())
}

/// An array, which may be null if it is empty.
///
/// # Safety
///
/// `items` is null, or points to `count` items that nothing changes during `'a`.
pub(crate) unsafe fn array<'a, T>(items: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(items, count)?;
    // SAFETY: the pointer and the size were checked, and the caller vouches for the memory.
    Ok(unsafe { std::slice::from_raw_parts(items, count) })
}

/// As [`array`], for items that nothing else uses during `'a`.
pub(crate) unsafe fn array_mut<'a, T>(items: *mut T, count: usize) -> Result<&'a mut [T]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check_array(items, count)?;
    // SAFETY: the pointer and the size were checked, and the caller vouches for the memory.
    Ok(unsafe { std::slice::from_raw_parts_mut(items, count) })
}

/// Copies of the handles in an array, none of which may be null.
///
/// # Safety
///
/// As [`array`].
pub(crate) unsafe fn handles<T: Clone>(items: *const Option<&T>, count: usize) -> Result<Vec<T>> {
    // SAFETY: the caller makes the same promise.
    unsafe { array(items, count) }?.iter().map(|&handle| need(handle).cloned()).collect()
}

/// Copies a list out, and counts it. With no room at all it only counts.
pub(crate) fn list<T>(
    mut items: impl Iterator<Item = T>,
    room: &mut [T],
    count: Option<&mut usize>,
) -> Result<()> {
    let (count, capacity) = (need(count)?, room.len());
    let copied = room.iter_mut().zip(&mut items).map(|(place, item)| *place = item).count();
    *count = copied + items.count();
    if capacity > 0 && *count > capacity {
        let message = format!("the list has room for {capacity} items, but {count} are needed");
        return Err(Failure(Status::WrongSize, message));
    }
    Ok(())
}

/// A struct that may gain fields at its end.
///
/// # Safety
///
/// It is `repr(C)`, its first field is its `size: usize`, and zeros are a value of every field.
pub(crate) unsafe trait Growing: Sized {}

/// Fails to compile unless a struct ends with the named field. In padding after that, a later field
/// would leave the size as it was, and so be read from hosts that never set it. The fillers are
/// sized for 64-bit targets, which are the ones that are tested.
macro_rules! ends_with {
    ($name:ty, $field:ident) => {
        #[cfg(target_pointer_width = "64")]
        const _: () = assert!(
            std::mem::offset_of!($name, $field)
                + $crate::arguments::size_of_field(|own: &$name| &own.$field)
                == size_of::<$name>(),
            "the struct ends in padding, or has a new last field"
        );
    };
}
pub(crate) use ends_with;

#[cfg(target_pointer_width = "64")]
pub(crate) const fn size_of_field<T, F>(_field: fn(&T) -> &F) -> usize {
    size_of::<F>()
}

/// The size of the caller's version of a struct.
///
/// # Safety
///
/// `given` is null or points to at least a size.
unsafe fn stated_size<T: Growing>(given: *const T) -> Result<usize> {
    check_array(given, 1)?;
    // SAFETY: the pointer was checked, and the struct starts with its size.
    let size = unsafe { given.cast::<usize>().read() };
    if size == 0 || size > MAX_STRUCT_BYTES || !size.is_multiple_of(align_of::<T>()) {
        return Err(invalid(format!("a struct's size is {size}; start it with THRONG_INIT")));
    }
    Ok(size)
}

/// Reads a struct of any version. Fields that it lacks are zero, and so must be those that this
/// release lacks.
///
/// # Safety
///
/// `given` is null, or points to as many bytes as its size says.
pub(crate) unsafe fn read<T: Growing>(given: *const T) -> Result<T> {
    // SAFETY: the caller vouches for the size and for that many bytes. The copy fits both structs
    // and ends between fields, and those after it stay zero, which `Growing` allows.
    unsafe {
        let (size, bytes) = (stated_size(given)?, given.cast::<u8>());
        let known = size.min(size_of::<T>());
        if array(bytes.add(known), size - known)?.iter().any(|&byte| byte != 0) {
            return Err(invalid("a struct sets a field of a later release; update the library"));
        }
        let mut own = std::mem::MaybeUninit::<T>::zeroed();
        bytes.copy_to_nonoverlapping(own.as_mut_ptr().cast(), known);
        Ok(own.assume_init())
    }
}

/// Reads each struct of an array. The size of the first says how far apart they are.
///
/// # Safety
///
/// `given` is null, or points to `count` structs that each have as many bytes as the first says.
pub(crate) unsafe fn read_each<T: Growing>(
    given: *const T,
    count: usize,
    mut take: impl FnMut(T),
) -> Result<()> {
    if count == 0 {
        return Ok(());
    }
    check_array(given, count)?;
    // SAFETY: the caller vouches for the first struct.
    let stride = unsafe { stated_size(given) }?;
    for index in 0..count {
        let item = given.wrapping_byte_add(index * stride);
        // SAFETY: the caller vouches for `stride` bytes here, which start with a size.
        let size = unsafe { stated_size(item) }?;
        if size != stride {
            return Err(invalid(format!(
                "struct {index} of an array has size {size}, but the first has {stride}; \
                 start each with THRONG_INIT"
            )));
        }
        // SAFETY: its size is `stride`, and the caller vouches for that many bytes.
        take(unsafe { read(item) }?);
    }
    Ok(())
}

/// An array of structs where it lies, if all are of this release. Others need [`read_each`].
///
/// # Safety
///
/// As [`read_each`], and nothing changes the structs during `'a`.
pub(crate) unsafe fn in_place<'a, T: Growing>(
    given: *const T,
    count: usize,
) -> Result<Option<&'a [T]>> {
    // SAFETY: the caller vouches for the first struct.
    if count > 0 && unsafe { stated_size(given) }? != size_of::<T>() {
        return Ok(None);
    }
    // SAFETY: the caller vouches for `count` structs of the first one's size, which is that of `T`.
    let all = unsafe { array(given, count) }?;
    // SAFETY: each struct starts with its size.
    let size = |item: &T| unsafe { std::ptr::from_ref(item).cast::<usize>().read() };
    Ok(all.iter().all(|item| size(item) == size_of::<T>()).then_some(all))
}

/// Writes as much of a struct as the caller's version has, but for its size.
///
/// # Safety
///
/// `out` is null, or points to as many bytes as its size says.
pub(crate) unsafe fn write<T: Growing>(out: *mut T, value: T) -> Result<()> {
    const SIZE: usize = size_of::<usize>();
    // SAFETY: the caller vouches for the size and for that many bytes, and the copy fits both.
    unsafe {
        let rest = stated_size(out)?.min(size_of::<T>()) - SIZE;
        let from = std::ptr::from_ref(&value).cast::<u8>();
        from.add(SIZE).copy_to_nonoverlapping(out.cast::<u8>().add(SIZE), rest);
    }
    Ok(())
}
