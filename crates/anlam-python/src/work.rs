//! Runs a job on other threads, while Python's own thread shows its progress and listens for Ctrl-C.

use std::collections::BTreeMap;
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anlam::io::{Run, Stage, Unit};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::exception;

const POLL: Duration = Duration::from_millis(100);

/// By process and size. A forked child has none of its parent's threads, so it must neither use nor drop their
/// pools. Locked only under the GIL, which `fork` holds too.
static POOLS: Mutex<BTreeMap<(u32, usize), Arc<ThreadPool>>> = Mutex::new(BTreeMap::new());

/// An `anlam._watch.Watcher`.
#[derive(FromPyObject)]
pub struct Watcher<'py>(Bound<'py, PyAny>);

impl Watcher<'_> {
    /// 0 stands for all cores.
    fn threads(&self) -> PyResult<usize> {
        self.0.getattr(pyo3::intern!(self.0.py(), "threads"))?.extract()
    }

    /// Runs `job` on the pool that short calls share.
    pub fn run<T: Send>(&self, job: impl FnOnce(&Run) -> anyhow::Result<T> + Send) -> PyResult<T> {
        let key = (std::process::id(), self.threads()?);
        let known = POOLS.lock().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
        let pool = match known {
            Some(pool) => pool,
            None => {
                let pool = Arc::new(new_pool(key.1)?);
                POOLS.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(pool).clone()
            }
        };
        self.run_on(&pool, job)
    }

    /// Runs `job` on a pool of its own, so that training does not hold up other Python threads' calls.
    pub fn run_alone<T: Send>(&self, job: impl FnOnce(&Run) -> anyhow::Result<T> + Send) -> PyResult<T> {
        self.run_on(&new_pool(self.threads()?)?, job)
    }

    fn run_on<T: Send>(
        &self,
        pool: &ThreadPool,
        job: impl FnOnce(&Run) -> anyhow::Result<T> + Send,
    ) -> PyResult<T> {
        let (py, run, (sender, mut receiver)) = (self.0.py(), &Run::watched(), sync_channel(1));
        let mut interruption = None;
        let result = pool.in_place_scope(|scope| {
            scope.spawn(move |_| _ = sender.send(job(run)));
            loop {
                let receiver = &mut receiver;
                match py.detach(move || receiver.recv_timeout(POLL)) {
                    Err(RecvTimeoutError::Timeout) => {}
                    // With no result the job has panicked, and the scope passes that on.
                    result => return result.ok(),
                }
                // An interrupted job is left to stop by itself, since it may have a checkpoint to save.
                if let Err(error) = py.check_signals().and_then(|()| self.report(run)) {
                    run.cancel();
                    interruption.get_or_insert(error);
                }
            }
        });
        self.report(run)?;
        match interruption {
            Some(error) => Err(error),
            None => result.expect("a job that does not panic sends its result").map_err(exception),
        }
    }

    fn report(&self, run: &Run) -> PyResult<()> {
        for note in run.take_notes() {
            self.0.call_method1("note", (note,))?;
        }
        let stage = run.stage().map(|Stage { name, done, total, unit, message }| {
            let unit = if let Unit::Items(name) = unit { name } else { "B" };
            (name, done, total, unit, message)
        });
        self.0.call_method1(pyo3::intern!(self.0.py(), "show"), (stage,)).map(drop)
    }
}

fn new_pool(threads: usize) -> PyResult<ThreadPool> {
    let build = || {
        anlam::kernels::simd_level().map_err(|error| anlam::Error::Usage(error.to_string()))?;
        Ok(ThreadPoolBuilder::new().num_threads(threads).build()?)
    };
    build().map_err(exception)
}
