//! Results on stdout; warnings and progress on stderr; and Ctrl-C.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use runsayer_job::{Observer, Warning};
use runsayer_report::escape;
use signal_hook::consts::{SIGINT, SIGTERM};

/// A log gets a line of progress this often, in place of a bar.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// A reader that has had enough, as `head` has, is no error.
pub fn print(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// One line on stderr. If that is closed, there is nobody to tell.
pub fn say(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// How the user calls runsayer on this store.
pub fn tool(store: Option<&Path>) -> String {
    store.map_or("runsayer".into(), |store| {
        format!("runsayer --store {}", escape::shell_word(&store.to_string_lossy()))
    })
}

/// Makes the commands that a message suggests act on the same store.
pub fn with_tool(message: &str, tool: &str) -> String {
    message.replace("`runsayer ", &format!("`{tool} "))
}

/// Shows a job's warnings and progress, and tells it when to stop.
pub struct Terminal {
    tool: String,
    progress: Mutex<Option<ProgressDisplay>>,
    stop: Arc<AtomicBool>,
}

struct ProgressDisplay {
    bar: ProgressBar,
    logged: Instant,
}

impl Terminal {
    pub fn new(tool: String) -> Self {
        Self { tool, progress: Mutex::default(), stop: Arc::default() }
    }

    pub fn clear_progress(&self) {
        *self.progress() = None;
    }

    fn progress(&self) -> MutexGuard<'_, Option<ProgressDisplay>> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Terminal {
    fn warn(&self, warning: &Warning) {
        let message = with_tool(&warning.to_string(), &self.tool);
        let is_quotation = matches!(warning, Warning::CommandFailed(_));
        let escaped = if is_quotation { escape::block(&message) } else { escape::line(&message) };
        let line = format!("warning[{}]: {escaped}", warning.slug());
        match &*self.progress() {
            Some(progress) => progress.bar.suspend(|| say(&line)),
            None => say(&line),
        }
    }

    fn start(&self, activity: &'static str, steps: Option<usize>) {
        let (bar, template) = match steps {
            Some(steps) => {
                (ProgressBar::new(steps as u64), "{msg} {wide_bar} {pos}/{len}, {eta} left")
            }
            None => (ProgressBar::no_length(), "{msg}: {pos} done"),
        };
        let style = ProgressStyle::with_template(template).expect("a valid template");
        let bar =
            bar.with_style(style).with_message(activity).with_finish(ProgressFinish::AndClear);
        // Work of unknown length may be one program, which has the terminal until it ends.
        if steps.is_some() {
            bar.tick();
        }
        *self.progress() = Some(ProgressDisplay { bar, logged: Instant::now() });
    }

    fn advance(&self) {
        let Some(ProgressDisplay { bar, logged }) = &mut *self.progress() else { return };
        bar.inc(1);
        if logged.elapsed() >= LOG_INTERVAL && !io::stderr().is_terminal() {
            *logged = Instant::now();
            let total = bar.length().map(|total| format!(" of {total}")).unwrap_or_default();
            say(&format!("{}: {}{total} done", bar.message(), bar.position()));
        }
    }

    /// Signals are caught only once a job watches this flag. Until then they end the process.
    fn stop(&self) -> &AtomicBool {
        static CATCH: Once = Once::new();
        CATCH.call_once(|| {
            for signal in [SIGINT, SIGTERM] {
                // A signal that cannot be caught keeps its default, which also stops the work.
                let _ = signal_hook::flag::register(signal, Arc::clone(&self.stop));
            }
        });
        &self.stop
    }
}
