//! A thread that answers the program's processes at a socket, one at a time.

use std::io;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::error::{IoContext, Result};

/// A process that is suspended in mid-question must not hold up the others for good.
const TIMEOUT: Duration = Duration::from_secs(10);

pub struct SocketServer {
    is_closing: Arc<AtomicBool>,
    socket: PathBuf,
    thread: Option<JoinHandle<()>>,
}

impl SocketServer {
    pub fn start(
        socket: &Path,
        mut answer: impl FnMut(UnixStream) -> io::Result<()> + Send + 'static,
    ) -> Result<Self> {
        let listener = UnixListener::bind(socket).during("listen for the program")?;
        let is_closing = Arc::new(AtomicBool::new(false));
        let has_closed = Arc::clone(&is_closing);
        let thread = std::thread::spawn(move || {
            for stream in listener.incoming().take_while(|_| !has_closed.load(Relaxed)).flatten() {
                // A process that has gone needs no answer.
                let _ = (stream.set_read_timeout(Some(TIMEOUT)))
                    .and_then(|()| stream.set_write_timeout(Some(TIMEOUT)))
                    .and_then(|()| answer(stream));
            }
        });
        Ok(Self { is_closing, socket: socket.to_owned(), thread: Some(thread) })
    }
}

impl Drop for SocketServer {
    fn drop(&mut self) {
        self.is_closing.store(true, Relaxed);
        // Connecting wakes the thread.
        if let (Ok(_), Some(thread)) = (UnixStream::connect(&self.socket), self.thread.take()) {
            let _ = thread.join();
        }
    }
}
