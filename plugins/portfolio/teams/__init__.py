"""Teams on demand: spun up as local members, and disposed of into an archive."""
