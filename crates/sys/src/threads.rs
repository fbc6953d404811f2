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

/// Shares many small items out among the cores. The results keep their order.
pub fn map_many<T: Sync, R: Send>(items: &[T], work: &(impl Fn(&T) -> R + Sync)) -> Vec<R> {
    const MIN_ITEMS_PER_THREAD: usize = 64;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let shares: Vec<_> = items.chunks(items.len().div_ceil(cores).max(MIN_ITEMS_PER_THREAD)).collect();
    map(&shares, &|share| share.iter().map(work).collect::<Vec<_>>()).into_iter().flatten().collect()
}
