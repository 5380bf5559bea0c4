//! The Leptos components, which turn data into HTML on the server.
//!
//! The page works with plain forms. The scripts in `public/` only swap in HTML that is rendered
//! here, and they rely on these attributes:
//!
//! - `data-in-place` marks a form that is sent without loading a new page.
//! - `data-region` marks an element that is replaced after such a form is sent.
//! - `data-stream` is the URL that streams new versions of an element.
//! - `data-draft` marks a form, or a part of one, whose fields keep what is typed until it is sent. It is unique.
//! - `data-key` names a control, so that it gets the focus back after it is replaced.
//!
//! The class `scripted` marks what needs JavaScript, and `scriptless` what only shows without it.

mod account_page;
mod actions;
mod assets;
mod audience_fields;
mod cautions;
mod chart;
mod composer;
mod context;
mod data_page;
mod data_panel;
mod data_view;
mod definitions_form;
mod details;
mod document;
mod fields;
mod follow_ups;
mod form_state;
mod grid;
mod icon;
mod model_status;
mod notice;
mod page;
pub mod paths;
mod pin;
mod readings;
mod report_editor;
mod report_file;
mod report_page;
mod result;
mod results;
mod review_pages;
mod row_rules_page;
mod sent;
mod sharing_page;
mod sidebar;
mod sign_in;
mod step;
mod table;
mod table_form;
mod table_schema;
mod title_bar;
mod turn;
mod upload_changes;
mod upload_files;
mod upload_form;
mod upload_notes;
mod welcome;
mod why;

use leptos::prelude::*;

pub use self::account_page::{AccountView, account_page};
pub use self::audience_fields::TypedAudience;
pub use self::context::{StepContext, TurnContext};
pub use self::data_page::DataPage;
pub use self::data_view::DataView;
pub use self::form_state::{Edit, FormState, NotesForm};
pub use self::model_status::ModelBanner;
pub use self::page::{Page, PageData};
pub use self::report_editor::ReportEditor;
pub use self::report_file::report_file;
pub use self::report_page::{ReportPage, ReportView};
pub use self::result::ResultPage;
pub use self::review_pages::{
    CorrectionView, ReviewedData, ReviewsView, correction_page, reviews_page,
};
pub use self::row_rules_page::{RowRulesView, RuleDraft, row_rules_page};
pub use self::sent::SentPage;
pub use self::sharing_page::{SharingView, sharing_page};
pub use self::sidebar::Team;
pub use self::sign_in::{SignInPage, WaysIn};
pub use self::turn::TurnView;
pub use self::upload_form::UploadOffer;

/// Renders part of a page, for the script to swap in.
pub fn fragment<View: IntoView>(view: impl FnOnce() -> View) -> String {
    Owner::new().with(|| view().to_html())
}
