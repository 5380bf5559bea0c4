//! Line icons, each an SVG path on a grid of 24 by 24.

use leptos::prelude::*;

pub const PLUS: &str = "M12 5v14M5 12h14";
pub const MENU: &str = "M4 7h16M4 12h16M4 17h16";
pub const CLOSE: &str = "M6 6l12 12M18 6L6 18";
pub const SEND: &str = "M12 19V5M6 11l6-6 6 6";
pub const STOP: &str = "M8 8h8v8H8zM10 10h4v4h-4zM12 12h.01";
pub const RETRY: &str = "M19 12a7 7 0 1 1-2.5-5.4L19 9M19 4v5h-5";
pub const TABLE: &str = "M4 5h16v14H4zM4 10h16M10 10v9";
pub const DOWNLOAD: &str = "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14";
pub const UPLOAD: &str = "M12 16V5M7.5 9L12 4.5 16.5 9M5 20h14";
pub const THUMB: &str = "M8 11v9H4v-9zM8 11l4-7c2 0 3 1.5 2.5 3.5L14 10h4.5c1.2 0 2 1 1.7 2.2l-1.5 6.3c-.2.9-1 1.5-2 1.5H8";
pub const BOOKMARK: &str = "M7 4h10v16l-5-4-5 4z";
pub const PIN: &str = "M9 4h6l-1 6 3.5 4h-11L10 10zM12 14v6";
pub const MORE: &str = "M5 12a.6.6 0 1 0 0-.01M11.4 12a.6.6 0 1 0 0-.01M17.8 12a.6.6 0 1 0 0-.01";
pub const WARNING: &str = "M12 4l9 16H3zM12 10v4.5M12 17.3h.01";
pub const CHECK: &str = "M5 12.5l4.5 4.5L19 7.5";
pub const PERSON: &str = "M12 12a4 4 0 1 0 0-8 4 4 0 0 0 0 8zM4.5 20a7.5 6 0 0 1 15 0";
pub const PEOPLE: &str = "M9 11a3.2 3.2 0 1 0 0-6.4A3.2 3.2 0 0 0 9 11zM3 19a6 5 0 0 1 12 0M16 5a3.2 3.2 0 0 1 0 6M18 14.6a5.5 5 0 0 1 3 4.4";
pub const LOCK: &str = "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3";
pub const CHEVRON: &str = "M10 7l5 5-5 5";

#[component]
pub fn Icon(shape: &'static str) -> impl IntoView {
    view! {
        <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
            <path d=shape></path>
        </svg>
    }
}
