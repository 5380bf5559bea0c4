//! Leptos components: data in, HTML out. The page works as plain forms; the script only swaps in what these render.

mod actions;
mod composer;
mod data_page;
mod data_panel;
mod details;
mod icon;
mod model_status;
mod page;
pub mod paths;
mod readings;
mod result;
mod sent;
mod sidebar;
mod sign_in;
mod table;
mod table_form;
mod title_bar;
mod turn;
mod upload_form;
mod welcome;

use leptos::prelude::*;

pub use self::data_page::DataPage;
pub use self::data_panel::DataView;
pub use self::model_status::ModelBanner;
pub use self::page::{Page, PageData};
pub use self::result::{ResultPage, Shown};
pub use self::sent::SentPage;
pub use self::sign_in::SignInPage;
pub use self::turn::{TurnContext, TurnView};
pub use self::upload_form::UploadOffer;

/// Renders part of a page, for the script to swap in.
pub fn fragment<View: IntoView>(view: impl FnOnce() -> View) -> String {
    Owner::new().with(|| view().to_html())
}
