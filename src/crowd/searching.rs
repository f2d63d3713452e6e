//! The calls by which a host steers the characters of a motion search, and reads what they play.

use super::readings::placement_in;
use super::{Character, Crowd};
use crate::error::check_size;
use crate::program::ProgramParts;
use crate::search::SearchOperation;
use crate::{CurrentTake, Error, Intent, Result, Tags};

#[inline]
fn search_of(parts: &ProgramParts) -> Result<&SearchOperation> {
    parts.search().ok_or_else(|| {
        Error::invalid("the program has no motion search; add it with `motion_search`")
    })
}

impl Crowd {
    /// Says where a character is going. That holds until the next intent.
    ///
    /// # Errors
    ///
    /// This and the calls below fail if the program has no motion search. This one also fails if a
    /// number is not finite.
    pub fn set_intent(&mut self, character: Character, intent: Intent) -> Result<()> {
        let (state, parts) = self.quads_mut(character)?;
        intent.check()?;
        search_of(parts).map(|search| search.state.set_intent(state, &intent))
    }

    /// As [`Crowd::set_intent`], with an intent for each of [`Crowd::row_count`] rows. Those of free
    /// rows are ignored. The host's own type serves if it converts, so that nothing need be copied.
    pub fn set_intent_all(&mut self, intents: &[impl Copy + Into<Intent>]) -> Result<()> {
        let fields = search_of(self.parts())?.state;
        check_size("the number of intents", intents.len(), self.row_count())?;
        let intents = intents.iter().copied().map(Into::<Intent>::into);
        for (row, intent) in intents.clone().enumerate() {
            intent.check().or_else(|fault| self.character(row).map_or(Ok(()), |_| Err(fault)))?;
        }
        self.rows_mut().zip(intents).for_each(|(state, intent)| fields.set_intent(state, &intent));
        Ok(())
    }

    /// Says which entries a character may play. It leaves one that no longer fits as soon as any fade
    /// is over.
    ///
    /// # Errors
    ///
    /// Fails if no entry of the database fits.
    pub fn set_tags(&mut self, character: Character, tags: Tags) -> Result<()> {
        if self.tags(character)? != tags {
            search_of(self.parts())?.database().check_tags(tags)?;
            let (state, parts) = self.present_quads_mut(character)?;
            let search = search_of(parts)?;
            search.state.set_tags(state, tags, search.database());
        }
        Ok(())
    }

    /// As [`Crowd::set_tags`], for each of [`Crowd::row_count`] rows. Those of free rows are ignored.
    pub fn set_tags_all(&mut self, tags: &[impl Copy + Into<Tags>]) -> Result<()> {
        let search = search_of(self.parts())?;
        check_size("the number of tags", tags.len(), self.row_count())?;
        let tags = tags.iter().copied().map(Into::<Tags>::into).enumerate();
        for ((row, own), state) in tags.clone().zip(self.rows()) {
            if search.state.tags(state) != own && self.character(row).is_some() {
                search.database().check_tags(own)?;
            }
        }
        for (row, own) in tags {
            self.character(row).map_or(Ok(()), |character| self.set_tags(character, own))?;
        }
        Ok(())
    }

    /// What [`Crowd::set_tags`] has set.
    pub fn tags(&self, character: Character) -> Result<Tags> {
        let state = self.quads(character)?;
        Ok(search_of(self.parts())?.state.tags(state))
    }

    /// What a character plays. It has chosen that once it has been through a frame.
    pub fn current_take(&self, character: Character) -> Result<CurrentTake<'_>> {
        let state = self.quads(character)?;
        Ok(search_of(self.parts())?.current_take(state, placement_in(state)))
    }

    /// As [`Crowd::current_take`], for each of [`Crowd::row_count`] rows. That of a free row means nothing.
    pub fn current_takes(&self) -> Result<impl ExactSizeIterator<Item = CurrentTake<'_>>> {
        let search = search_of(self.parts())?;
        Ok(self.rows().map(|state| search.current_take(state, placement_in(state))))
    }
}
