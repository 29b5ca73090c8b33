//! The order of a signature's rows. Rows of one name in one register tie, and the validator wants them just as its own
//! sort leaves them: in their first order among 32 rows or fewer, and beyond that as one kind of quicksort does.

use std::ops::Range;

const MOST_FOR_STABLE: usize = 32;
const MOST_FOR_ONE_MEDIAN: usize = 41;

pub fn sort<T, K: Ord>(items: &mut [T], key: &impl Fn(&T) -> K) {
    if items.len() <= MOST_FOR_STABLE {
        return items.sort_by_key(key);
    }
    choose_pivot(items, key);
    let equal = partition(items, key);
    sort(&mut items[..equal.start], key);
    sort(&mut items[equal.end..], key);
}

/// Brings to the middle the median of three items, or that of three such medians.
fn choose_pivot<T, K: Ord>(items: &mut [T], key: &impl Fn(&T) -> K) {
    let (middle, last, step) = (items.len() / 2, items.len() - 1, items.len() / 8);
    let centres = [step, middle, last - step];
    let triples = match items.len() {
        ..=MOST_FOR_ONE_MEDIAN => vec![[0, middle, last]],
        _ => centres.iter().map(|&centre| [centre - step, centre, centre + step]).chain([centres]).collect(),
    };
    for (low, high) in triples.into_iter().flat_map(|[a, b, c]| [(a, b), (b, c), (a, b)]) {
        if key(&items[high]) < key(&items[low]) {
            items.swap(low, high);
        }
    }
}

/// Works outwards from the middle, and gives where the items that equal the pivot end up.
fn partition<T, K: Ord>(items: &mut [T], key: &impl Fn(&T) -> K) -> Range<usize> {
    let (middle, count) = (items.len() / 2, items.len());
    let pivot = key(&items[middle]);
    let is_equal = |item: &&T| key(item) == pivot;
    let mut equal = middle - items[..middle].iter().rev().take_while(is_equal).count()
        ..middle + items[middle..].iter().take_while(is_equal).count();
    let mut seen = equal.clone();
    loop {
        while seen.end < count && key(&items[seen.end]) >= pivot {
            if key(&items[seen.end]) == pivot {
                items.swap(equal.end, seen.end);
                equal.end += 1;
            }
            seen.end += 1;
        }
        while seen.start > 0 && key(&items[seen.start - 1]) <= pivot {
            seen.start -= 1;
            if key(&items[seen.start]) == pivot {
                equal.start -= 1;
                items.swap(equal.start, seen.start);
            }
        }
        // An item on the wrong side changes places with another such, or else the equal ones move over for it.
        match (seen.start > 0, seen.end < count) {
            (false, false) => return equal,
            (true, true) => {
                items.swap(seen.start - 1, seen.end);
                seen = seen.start - 1..seen.end + 1;
            }
            (false, true) => {
                items.swap(equal.end, seen.end);
                items.swap(equal.start, equal.end);
                (equal, seen.end) = (equal.start + 1..equal.end + 1, seen.end + 1);
            }
            (true, false) => {
                (equal, seen.start) = (equal.start - 1..equal.end - 1, seen.start - 1);
                items.swap(seen.start, equal.start);
                items.swap(equal.start, equal.end);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_list_comes_out_sorted_and_a_short_one_keeps_its_ties() {
        for count in 0..200_usize {
            let mut items: Vec<_> = (0..count).map(|at| (at * at % 13, at)).collect();
            let mut stable = items.clone();
            stable.sort();
            sort(&mut items, &|item| item.0);
            assert!(items.is_sorted_by_key(|item| item.0));
            assert!(count > MOST_FOR_STABLE || items == stable);
            items.sort();
            assert_eq!(items, stable);
        }
    }
}
