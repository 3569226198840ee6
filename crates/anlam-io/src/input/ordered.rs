//! A parallel map over a stream that keeps its order and bounds its memory.
//!
//! No task ever waits for another: each one starts the next when there is room, and whichever finds the
//! oldest result ready consumes it. So one thread is enough, and `map` and `consume` may use the pool too.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard};

use rayon::Scope;

/// Maps `items` in parallel on the current rayon pool and consumes the results in order, with about two
/// items a thread in memory. Stops at the first error in that order.
pub fn map_in_order<I, T, E>(
    items: impl Iterator<Item = Result<I, E>> + Send,
    map: impl Fn(I) -> Result<T, E> + Sync,
    consume: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E>
where
    T: Send,
    E: Send,
{
    let state =
        State { results: VecDeque::new(), consumed: 0, idle: None, consume: Some(consume), error: None };
    let pipeline = Pipeline { map, window: 2 * rayon::current_num_threads() + 2, state: Mutex::new(state) };
    rayon::scope(|scope| pipeline.step(items, scope));
    let error = pipeline.state().error.take();
    error.map_or(Ok(()), Err)
}

struct Pipeline<S, M, C, T, E> {
    map: M,
    window: usize,
    state: Mutex<State<S, C, T, E>>,
}

struct State<S, C, T, E> {
    /// A place for each item that was read and is not consumed yet, oldest first.
    results: VecDeque<Option<Result<T, E>>>,
    consumed: usize,
    /// The source, while the window is full.
    idle: Option<S>,
    /// Absent while a task is calling it, and for good after an error.
    consume: Option<C>,
    error: Option<E>,
}

impl<S, M, C, I, T, E> Pipeline<S, M, C, T, E>
where
    S: Iterator<Item = Result<I, E>> + Send,
    M: Fn(I) -> Result<T, E> + Sync,
    C: FnMut(T) -> Result<(), E> + Send,
    T: Send,
    E: Send,
{
    fn state(&self) -> MutexGuard<'_, State<S, C, T, E>> {
        self.state.lock().expect("no caller's code runs under this lock")
    }

    /// Takes one item from the source and carries it as far as it can go.
    fn step<'scope>(&'scope self, mut items: S, scope: &Scope<'scope>) {
        if self.state().error.is_some() {
            return;
        }
        let Some(item) = items.next() else { return };
        let mut state = self.state();
        let number = state.consumed + state.results.len();
        state.results.push_back(None);
        state.idle = item.is_ok().then_some(items);
        self.resume(&mut state, scope);
        drop(state);

        let result = item.and_then(&self.map);
        let mut state = self.state();
        let place = number - state.consumed;
        state.results[place] = Some(result);
        let Some(mut consume) = state.consume.take() else { return };
        while let Some(result) = state.results.front_mut().and_then(Option::take) {
            drop(state);
            let outcome = result.and_then(&mut consume);
            state = self.state();
            if let Err(error) = outcome {
                state.error = Some(error);
                return;
            }
            state.results.pop_front();
            state.consumed += 1;
            self.resume(&mut state, scope);
        }
        state.consume = Some(consume);
    }

    fn resume<'scope>(&'scope self, state: &mut State<S, C, T, E>, scope: &Scope<'scope>) {
        if state.results.len() < self.window
            && let Some(items) = state.idle.take()
        {
            scope.spawn(move |scope| self.step(items, scope));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use rayon::prelude::*;

    use super::*;

    fn on_each_pool(test: impl Fn(usize) + Sync) {
        for threads in [1, 2, 7] {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| test(threads));
        }
    }

    #[test]
    fn keeps_order_and_a_bounded_lead_even_with_nested_parallel_work() {
        on_each_pool(|threads| {
            let read = AtomicUsize::new(0);
            let busy = |item: usize| (0..item % 7 * 300).into_par_iter().sum::<usize>();
            let items = (0..500).inspect(|_| _ = read.fetch_add(1, SeqCst)).map(Ok::<_, ()>);
            let mut next = 0;
            let consume = |(item, sum)| {
                assert_eq!((item, sum), (next, busy(next)));
                assert!(read.load(SeqCst) <= item + 2 * threads + 2);
                next += 1;
                Ok(())
            };
            map_in_order(items, |item| Ok((item, busy(item))), consume).unwrap();
            assert_eq!(next, 500);
        });
    }

    #[test]
    fn the_earliest_error_wins_and_stops_an_endless_source() {
        on_each_pool(|_| {
            let mut last = 0;
            let map = |item| if item < 40 { Ok(item) } else { Err(item) };
            let consume = |item| {
                last = item;
                Ok(())
            };
            assert_eq!(map_in_order((0..).map(Ok), map, consume), Err(40));
            assert_eq!(last, 39);
        });
    }
}
