//! Heavy work, away from the thread that talks to clients.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use anlam::io::Run;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::failure::{Failure, Result};

/// A pool, and a fair line for its threads. A request that is given up leaves the line.
#[derive(Clone)]
pub struct Workers {
    pool: Arc<rayon::ThreadPool>,
    turns: Arc<Semaphore>,
}

/// Tells a job that nobody waits for it any more.
struct Abandon(Run);

impl Drop for Abandon {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Workers {
    pub fn new(threads: usize) -> std::io::Result<Self> {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(std::io::Error::other)?;
        Ok(Self { pool: pool.into(), turns: Semaphore::new(threads).into() })
    }

    async fn turn(&self) -> OwnedSemaphorePermit {
        self.turns.clone().acquire_owned().await.expect("the line is never closed")
    }

    fn start(&self, turn: OwnedSemaphorePermit, job: impl FnOnce() + Send + 'static) {
        self.pool.spawn(move || {
            // A panic drops the job's senders, which its requests report.
            _ = catch_unwind(AssertUnwindSafe(job));
            drop(turn);
        });
    }

    /// Runs `job` in its turn. Its `Run` is cancelled if the request times out or its client leaves.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Run) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let ((sender, receiver), run) = (oneshot::channel(), Run::default());
        let _abandon = Abandon(run.clone());
        self.start(self.turn().await, move || _ = sender.send(job(&run)));
        receiver.await.map_err(panicked)?
    }
}

fn panicked(_: oneshot::error::RecvError) -> Failure {
    Failure::internal("a job panicked")
}

type Waiting<Q, A> = Vec<(Q, oneshot::Sender<A>)>;

/// Questions that are answered together: all that gather while the first waits for its turn.
pub struct Batcher<Q, A>(Arc<Mutex<Option<Waiting<Q, A>>>>);

impl<Q, A> Default for Batcher<Q, A> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<Q: Send + 'static, A: Send + 'static> Batcher<Q, A> {
    /// The answer to `question`. `answer_each` is the same for every question, and only a batch's first is called.
    pub async fn ask(
        &self,
        workers: &Workers,
        question: Q,
        answer_each: impl FnOnce(Vec<Q>) -> Vec<A> + Send + 'static,
    ) -> Result<A> {
        let (sender, receiver) = oneshot::channel();
        if self.join(question, sender) {
            let (batch, workers) = (self.0.clone(), workers.clone());
            tokio::spawn(async move {
                workers.start(workers.turn().await, move || {
                    let waiting = batch.lock().unwrap_or_else(PoisonError::into_inner).take();
                    let (questions, senders): (_, Vec<_>) = waiting.into_iter().flatten().unzip();
                    senders
                        .into_iter()
                        .zip(answer_each(questions))
                        .for_each(|(to, answer)| _ = to.send(answer));
                });
            });
        }
        receiver.await.map_err(panicked)
    }

    /// Returns whether this starts a new batch.
    fn join(&self, question: Q, sender: oneshot::Sender<A>) -> bool {
        let mut batch = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_first = batch.is_none();
        let waiting = batch.get_or_insert_default();
        waiting.retain(|(_, sender)| !sender.is_closed());
        waiting.push((question, sender));
        is_first
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::failure::Code;

    #[tokio::test]
    async fn a_panic_fails_one_request_and_frees_its_turn() {
        let workers = Workers::new(1).unwrap();
        assert_eq!(workers.run::<()>(|_| panic!("on purpose")).await.unwrap_err().code, Code::Internal);
        assert_eq!(workers.run(|_| Ok(7)).await.unwrap(), 7);
    }

    #[tokio::test]
    async fn a_job_that_nobody_waits_for_is_cancelled() {
        let workers = Workers::new(1).unwrap();
        let endless = workers.run(|run| {
            while run.check().is_ok() {
                std::thread::sleep(Duration::from_millis(1));
            }
            Ok(())
        });
        assert!(tokio::time::timeout(Duration::from_millis(10), endless).await.is_err());
        assert_eq!(workers.run(|_| Ok(7)).await.unwrap(), 7);
    }

    #[tokio::test]
    async fn questions_that_wait_together_are_answered_together() {
        let (workers, batcher) = (Workers::new(1).unwrap(), Batcher::default());
        let with_size = |all: Vec<u8>| all.iter().map(|&question| (question, all.len())).collect();
        let ask = |question| batcher.ask(&workers, question, with_size);
        let (a, b) = tokio::join!(ask(1), ask(2));
        assert_eq!([a.unwrap(), b.unwrap(), ask(3).await.unwrap()], [(1, 2), (2, 2), (3, 1)]);
    }
}
