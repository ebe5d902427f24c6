id: forges
version: 0.1.0
description: Offers branches for merging, and sees them merge.
