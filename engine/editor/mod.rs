//! What an editor asks about a spec's text.
