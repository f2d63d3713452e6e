//! Lets many queues of bytes grow at once, in little memory and with one open file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

/// A queue moves its bytes to the file once it holds this many.
const CHUNK_BYTES: usize = 48 << 10;

/// A nameless temporary file, made when it is first needed.
pub(super) struct Spill {
    folder: PathBuf,
    store: Mutex<Store>,
}

#[derive(Default)]
struct Store {
    file: Option<File>,
    used: u64,
}

impl Spill {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), store: Mutex::default() }
    }

    pub fn queue(&self) -> Queue<'_> {
        Queue { spill: self, chunks: Vec::new(), tail: Vec::new() }
    }

    /// Frees the file for new queues, once the earlier ones have been read.
    pub fn clear(&self) {
        self.store().used = 0;
    }

    fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    fn file_at<'a>(&self, file: &'a mut Option<File>, offset: u64) -> io::Result<&'a mut File> {
        let file = match file {
            Some(file) => file,
            None => file.insert(tempfile::tempfile_in(&self.folder)?),
        };
        file.seek(SeekFrom::Start(offset))?;
        Ok(file)
    }
}

/// Bytes that are written in pieces and read once.
pub(super) struct Queue<'a> {
    spill: &'a Spill,
    /// The offset and length of each piece that is in the file.
    chunks: Vec<(u64, usize)>,
    tail: Vec<u8>,
}

impl Queue<'_> {
    /// Lets `fill` add bytes at the end.
    pub fn add(&mut self, fill: impl FnOnce(&mut Vec<u8>)) -> io::Result<()> {
        fill(&mut self.tail);
        if self.tail.len() >= CHUNK_BYTES {
            let Store { file, used } = &mut *self.spill.store();
            self.spill.file_at(file, *used)?.write_all(&self.tail)?;
            self.chunks.push((*used, self.tail.len()));
            *used += self.tail.len() as u64;
            self.tail.clear();
        }
        Ok(())
    }

    pub fn write_to(self, out: &mut dyn Write) -> io::Result<()> {
        let mut bytes = Vec::new();
        for (offset, length) in self.chunks {
            bytes.resize(length, 0);
            self.spill.file_at(&mut self.spill.store().file, offset)?.read_exact(&mut bytes)?;
            out.write_all(&bytes)?;
        }
        out.write_all(&self.tail)
    }
}
