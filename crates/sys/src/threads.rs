//! Doing a few things side by side.

/// Runs `aside` on a thread of its own, while this one runs `here`.
pub fn join<A, B: Send>(here: impl FnOnce() -> A, aside: impl FnOnce() -> B + Send) -> (A, B) {
    std::thread::scope(|scope| {
        let aside = scope.spawn(aside);
        (here(), aside.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Gives each item after the first a thread, so there should be few.
pub fn map<T: Sync, R: Send>(items: &[T], work: &(impl Fn(&T) -> R + Sync)) -> Vec<R> {
    match items {
        [] | [_] => items.iter().map(work).collect(),
        [first, rest @ ..] => {
            let (first, rest) = join(|| work(first), || map(rest, work));
            [first].into_iter().chain(rest).collect()
        }
    }
}
