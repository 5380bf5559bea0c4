//! A limit on how much of some work runs at once, of which no one person can take all.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::domain::Owner;

/// The last `reserved` places go only to people who have none. A place that comes free goes to whoever holds the
/// fewest, and among those to whoever was served longest ago. Clones share the places.
#[derive(Clone, Debug)]
pub struct FairPool(Arc<Mutex<State>>);

#[derive(Debug)]
struct State {
    free: usize,
    reserved: usize,
    /// Those who hold a place or wait for one.
    people: HashMap<Owner, Person>,
    /// In the order of arrival.
    waiting: Vec<(Owner, oneshot::Sender<Place>)>,
    places_given: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Person {
    held: usize,
    /// How many places had been given when they last got one.
    last_served: u64,
}

/// Dropping it frees the place.
#[derive(Debug)]
pub struct Place {
    pool: FairPool,
    owner: Owner,
    /// Whether its owner held no other when they got it.
    pub is_first: bool,
}

impl FairPool {
    pub fn new(places: usize, reserved: usize) -> Self {
        Self(Arc::new(Mutex::new(State {
            free: places,
            reserved,
            people: HashMap::new(),
            waiting: Vec::new(),
            places_given: 0,
        })))
    }

    pub fn try_take(&self, owner: &Owner) -> Option<Place> {
        let mut state = self.0.lock();
        state
            .may_serve(owner)
            .then(|| self.give(&mut state, owner.clone()))
    }

    pub async fn take(&self, owner: &Owner) -> Place {
        let receiver = {
            let mut state = self.0.lock();
            if state.may_serve(owner) {
                return self.give(&mut state, owner.clone());
            }
            let (sender, receiver) = oneshot::channel();
            state.waiting.push((owner.clone(), sender));
            receiver
        };
        receiver
            .await
            .expect("a pool keeps its waiters until it serves them")
    }

    fn give(&self, state: &mut State, owner: Owner) -> Place {
        state.free -= 1;
        state.places_given += 1;
        let person = state.people.entry(owner.clone()).or_default();
        person.held += 1;
        person.last_served = state.places_given;
        Place {
            pool: self.clone(),
            is_first: person.held == 1,
            owner,
        }
    }

    fn release(&self, owner: &Owner) {
        let mut state = self.0.lock();
        state.free += 1;
        if let Some(person) = state.people.get_mut(owner) {
            person.held -= 1;
        }
        state.waiting.retain(|(_, sender)| !sender.is_closed());
        let mut served = Vec::new();
        while let Some(position) = state.next_waiter() {
            let (owner, sender) = state.waiting.remove(position);
            served.push((sender, self.give(&mut state, owner)));
        }
        state.forget_idle_people();
        // A waiter who has just given up drops the place, which takes the lock again.
        drop(state);
        for (sender, place) in served {
            let _ = sender.send(place);
        }
    }
}

impl State {
    fn person(&self, owner: &Owner) -> Person {
        self.people.get(owner).copied().unwrap_or_default()
    }

    fn may_serve(&self, owner: &Owner) -> bool {
        self.free > self.reserved || (self.free > 0 && self.person(owner).held == 0)
    }

    fn next_waiter(&self) -> Option<usize> {
        let owners = self.waiting.iter().map(|(owner, _)| owner).enumerate();
        let eligible = owners.filter(|(_, owner)| self.may_serve(owner));
        let (position, _) = eligible.min_by_key(|(_, owner)| self.person(owner))?;
        Some(position)
    }

    fn forget_idle_people(&mut self) {
        let is_waiting = |owner: &Owner| self.waiting.iter().any(|(waiter, _)| waiter == owner);
        self.people
            .retain(|owner, person| person.held > 0 || is_waiting(owner));
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        self.pool.release(&self.owner);
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn one_person_cannot_take_the_reserved_places() {
        let pool = FairPool::new(4, 2);
        let [ana, bob, zoe, eve] = ["ana", "bob", "zoe", "eve"].map(Owner::named);
        let taken = [&ana, &ana, &ana, &bob, &bob, &zoe, &eve].map(|owner| pool.try_take(owner));
        assert_eq!(
            taken.each_ref().map(Option::is_some),
            [true, true, false, true, false, true, false]
        );
    }

    #[test]
    fn people_take_turns_however_much_one_of_them_has_queued() {
        let pool = FairPool::new(1, 0);
        let [ana, bob] = ["ana", "bob"].map(Owner::named);
        let mut place = pool.try_take(&ana).unwrap();
        let mut waiters =
            Vec::from([&ana, &ana, &ana, &bob, &bob].map(|owner| pool.take(owner).boxed()));
        assert!(
            waiters
                .iter_mut()
                .all(|waiter| waiter.now_or_never().is_none())
        );

        let mut order = Vec::new();
        while !waiters.is_empty() {
            drop(place);
            let (next, position, _) = futures::future::select_all(&mut waiters)
                .now_or_never()
                .unwrap();
            drop(waiters.remove(position));
            order.push(next.owner.clone());
            place = next;
        }
        assert_eq!(order, [&bob, &ana, &bob, &ana, &ana].map(Owner::clone));
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn no_place_is_lost_or_doubled_whoever_gives_up(
            actions in prop::collection::vec((0..3, 0_usize..4), 0..60),
        ) {
            let pool = FairPool::new(3, 1);
            let owners = ["a", "b", "c", "d"].map(Owner::named);
            let mut waiters = Vec::new();
            let mut places = Vec::new();
            for (action, index) in actions {
                match action {
                    0 if index < places.len() => drop(places.remove(index)),
                    1 if index < waiters.len() => drop(waiters.remove(index)),
                    _ => waiters.push(pool.take(&owners[index]).boxed()),
                }
                waiters.retain_mut(|waiter| waiter.now_or_never().map(|place| places.push(place)).is_none());
                prop_assert!(places.len() <= 3);
                prop_assert!(waiters.is_empty() || places.len() >= 2);
            }
            drop((waiters, places));
            let state = pool.0.lock();
            prop_assert_eq!((state.free, state.people.len()), (3, 0));
        }
    }
}
