"""From a run to a glossary that an editor can use: headwords, their entries, and the files."""
