//! The changes that its owner or an editor makes to a report.

use serde::Deserialize;
use utoipa::ToSchema;

use super::Reports;
use crate::domain::text::one_line;
use crate::domain::{Block, BlockContent, ChartKind, Principal, Report, random_id, seen_mark};
use crate::service::error::{Result, ServiceError};
use crate::service::limits::{MAX_BLOCKS, MAX_TEXT_CHARACTERS};
use crate::service::text::{checked_question, title_from};

/// The chart that a result is pinned with.
#[derive(Deserialize, ToSchema)]
pub struct StepChart {
    /// An index in the turn's steps.
    pub(super) step: usize,
    /// `none` stands for the table.
    #[serde(rename = "type")]
    pub(super) kind: Option<ChartKind>,
    /// The index of the column to draw.
    pub(super) measure: Option<usize>,
}

/// Each part that is `None` stays as it is.
#[derive(Default)]
pub struct BlockEdit {
    pub title: Option<String>,
    pub text: Option<String>,
    pub is_fixed: Option<bool>,
    /// Counted from 0.
    pub position: Option<usize>,
    /// The [`seen_mark`] of the title and that of the text, as the author of the edit saw them.
    pub seen: Option<[String; 2]>,
}

impl Reports {
    pub async fn rename(&self, principal: &Principal, id: &str, title: &str) -> Result<Report> {
        let title = title_from(&checked_question(title)?);
        self.change(principal, id, |report| {
            report.title.clone_from(&title);
            Ok(())
        })
        .await
    }

    /// Adds what [`Self::block_of_turn`] gave. A turn that is there already only takes its new charts, unless it
    /// `may_repeat`.
    pub async fn pin(
        &self,
        principal: &Principal,
        id: &str,
        (block, dataset_id): (Block, String),
        may_repeat: bool,
    ) -> Result<Report> {
        self.change(principal, id, |report| {
            if report.dataset != dataset_id {
                return Err(ServiceError::OtherReportData);
            }
            for known in report.blocks.iter_mut().filter(|_| !may_repeat) {
                if let (BlockContent::Answer(known), Some(new)) =
                    (&mut known.content, block.pinned())
                    && known.turn_id == new.turn_id
                {
                    known.queries.clone_from(&new.queries);
                    return Ok(());
                }
            }
            insert(report, usize::MAX, block.clone())
        })
        .await
    }

    pub async fn add_text(
        &self,
        principal: &Principal,
        id: &str,
        title: &str,
        text: &str,
    ) -> Result<Report> {
        let (title, text) = (checked_title(title)?, checked_text(text)?);
        if title.is_empty() && text.is_empty() {
            return Err(ServiceError::EmptyQuestion);
        }
        let block = Block {
            id: random_id(),
            title,
            content: BlockContent::Text(text),
        };
        self.change(principal, id, |report| {
            // The same form was sent twice.
            if report
                .blocks
                .last()
                .is_some_and(|last| (&last.title, &last.content) == (&block.title, &block.content))
            {
                return Ok(());
            }
            insert(report, usize::MAX, block.clone())
        })
        .await
    }

    pub async fn edit_block(
        &self,
        principal: &Principal,
        id: &str,
        block_id: &str,
        edit: BlockEdit,
    ) -> Result<Report> {
        let title = edit.title.as_deref().map(checked_title).transpose()?;
        let text = edit.text.as_deref().map(checked_text).transpose()?;
        let [seen_title, seen_text] = edit.seen.map_or([None, None], |marks| marks.map(Some));
        self.change(principal, id, |report| {
            let position = position_of(report, block_id)?;
            let mut block = report.blocks.remove(position);
            overwrite(&mut block.title, &title, &seen_title)?;
            match &mut block.content {
                BlockContent::Text(own) => overwrite(own, &text, &seen_text)?,
                BlockContent::Answer(pinned) => {
                    pinned.is_fixed = edit.is_fixed.unwrap_or(pinned.is_fixed)
                }
            }
            insert(report, edit.position.unwrap_or(position), block)
        })
        .await
    }

    pub async fn remove_block(
        &self,
        principal: &Principal,
        id: &str,
        block_id: &str,
    ) -> Result<Report> {
        self.change(principal, id, |report| {
            let position = position_of(report, block_id)?;
            report.removed = Some((position, report.blocks.remove(position)));
            Ok(())
        })
        .await
    }

    /// Puts back the block that was removed last.
    pub async fn restore_block(&self, principal: &Principal, id: &str) -> Result<Report> {
        self.change(principal, id, |report| match report.removed.take() {
            Some((position, block)) => insert(report, position, block),
            None => Ok(()),
        })
        .await
    }
}

fn position_of(report: &Report, block_id: &str) -> Result<usize> {
    report
        .blocks
        .iter()
        .position(|block| block.id == block_id)
        .ok_or(ServiceError::NoReport)
}

fn insert(report: &mut Report, position: usize, block: Block) -> Result<()> {
    if report.blocks.len() >= MAX_BLOCKS {
        return Err(ServiceError::TooManyBlocks);
    }
    report
        .blocks
        .insert(position.min(report.blocks.len()), block);
    Ok(())
}

/// A field that its author left as they saw it is not written, and one that someone else has changed is refused.
fn overwrite(stored: &mut String, typed: &Option<String>, seen: &Option<String>) -> Result<()> {
    let Some(typed) = typed
        .as_ref()
        .filter(|typed| Some(seen_mark(typed)) != *seen)
    else {
        return Ok(());
    };
    if seen.as_ref().is_some_and(|seen| *seen != seen_mark(stored)) && stored != typed {
        return Err(ServiceError::ChangedMeanwhile(stored.clone()));
    }
    stored.clone_from(typed);
    Ok(())
}

pub fn checked_title(title: &str) -> Result<String> {
    if title.trim().is_empty() {
        return Ok(String::new());
    }
    Ok(one_line(&checked_question(title)?))
}

fn checked_text(text: &str) -> Result<String> {
    if text.chars().count() > MAX_TEXT_CHARACTERS {
        return Err(ServiceError::LongText);
    }
    Ok(text.trim().replace("\r\n", "\n"))
}
