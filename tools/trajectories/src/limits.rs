//! Bounds the work that a trajectory file can ask for by its size on disk.

use flate2::read::MultiGzDecoder;
use std::borrow::Cow;
use std::io::Read;
use std::{fs::File, path::Path};
use throng_asset::{Error, Result};

/// The most bytes of any file, packed or unpacked. Its rows would take several times that in memory.
const MOST_BYTES: u64 = 16_000_000_000;
/// Trajectories shrink about five times. Far more than that is not a table of numbers.
const MOST_SHRINKAGE: u64 = 200;
/// The bytes that any gzip file may unpack to.
const FREE_GZIP_BYTES: u64 = 1 << 20;
/// The same for HDF5, whose last chunk may be large and nearly empty.
const FREE_HDF5_BYTES: u64 = 64 << 20;
/// A packed row of a real file takes several bytes, so this many for each byte is far above those.
const MOST_ROWS_PER_BYTE: u64 = 4;
/// The rows that any file may have.
const FREE_ROWS: u64 = 1_000_000;
/// The most bytes in a line of a table. Even a cell with a building's whole geometry is shorter.
const LONGEST_LINE: usize = 16_000_000;

/// Adds the rest of a file, which may be a pipe without end, to `bytes`.
pub(super) fn read_rest(file: File, path: &Path, bytes: &mut Vec<u8>) -> Result<()> {
    let unreadable = |cause| Error::reading(path, cause);
    let stated = file.metadata().map_err(unreadable)?.len();
    if stated < MOST_BYTES {
        bytes.try_reserve(stated as usize).map_err(|cause| unreadable(cause.into()))?;
        file.take(MOST_BYTES).read_to_end(bytes).map_err(unreadable)?;
    }
    if stated.max(bytes.len() as u64) >= MOST_BYTES {
        let problem = format!("it is over the limit of {} GB", MOST_BYTES / 1_000_000_000);
        return Err(Error::new(problem, "split it by id or by time"));
    }
    Ok(())
}

/// What a file of some size may unpack to, through all of its wrappings together.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    stored_bytes: u64,
}

impl Allowance {
    pub fn for_size(stored_bytes: u64) -> Self {
        Self { stored_bytes }
    }

    fn most_bytes(self, free: u64) -> u64 {
        (MOST_SHRINKAGE.saturating_mul(self.stored_bytes).saturating_add(free)).min(MOST_BYTES)
    }

    /// The most bytes that an HDF5 dataset, or one chunk of it, may hold.
    pub fn most_hdf5_bytes(self) -> usize {
        self.most_bytes(FREE_HDF5_BYTES).try_into().unwrap_or(usize::MAX)
    }

    /// The bytes, out of their gzip wrapping if they have one.
    pub fn unpacked(self, bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
        if !bytes.starts_with(b"\x1f\x8b") {
            return Ok(Cow::Borrowed(bytes));
        }
        let mut plain = Vec::new();
        let limit = self.most_bytes(FREE_GZIP_BYTES);
        MultiGzDecoder::new(bytes).take(limit).read_to_end(&mut plain).map_err(|cause| {
            Error::new(format!("its gzip data is damaged: {cause}"), "copy the file again")
        })?;
        if plain.len() as u64 == limit {
            let problem = format!(
                "it unpacks to over {MOST_SHRINKAGE} times its size or {} GB, which is the limit",
                MOST_BYTES / 1_000_000_000
            );
            return Err(Error::new(problem, "unpack it first"));
        }
        Ok(Cow::Owned(plain))
    }

    pub fn check_rows(self, rows: u64) -> Result<()> {
        let limit = FREE_ROWS + MOST_ROWS_PER_BYTE * self.stored_bytes;
        if rows <= limit {
            return Ok(());
        }
        let problem = format!(
            "it has over {limit} rows, which is the limit for a file of {} bytes",
            self.stored_bytes
        );
        Err(Error::new(problem, "if it is not damaged, save it without compression"))
    }

    pub fn check_lines(self, text: &str) -> Result<()> {
        (1..).zip(text.lines()).try_for_each(|(number, line)| {
            if line.len() > LONGEST_LINE {
                let problem =
                    format!("line {number} is over the limit of {} MB", LONGEST_LINE / 1_000_000);
                return Err(Error::new(problem, "give a table with one row on each line"));
            }
            self.check_rows(number)
        })
    }
}
