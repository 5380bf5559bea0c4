//! How far-fetched a calculation is. Its cost is the sum of those of its rows, its columns and its operation.

pub type Cost = u8;

/// The figure's sentence names it, cites it or asks for it.
pub const NAMED: Cost = 0;
/// The sentences before it or the question do, or it is the usual choice.
pub const IMPLIED: Cost = 1;
/// Answers often use it without saying so.
pub const UNSAID: Cost = 2;
/// Nothing points to it.
pub const UNLIKELY: Cost = 3;
/// It is one of very many that nothing points to.
pub const FAR_FETCHED: Cost = 4;

/// Up to this cost, a calculation is accepted however imprecise the figure is.
pub const EVIDENT: Cost = 2;
/// No dearer calculation is tried.
pub const FURTHEST: Cost = 6;

/// [`NAMED`] if the words call for a thing, and else the cost of using it without them.
pub fn unless(is_called_for: bool, cost: Cost) -> Cost {
    if is_called_for { NAMED } else { cost }
}
