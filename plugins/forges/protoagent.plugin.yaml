id: forges
version: 0.1.0
description: Pull requests and issues on GitHub, on Gitea, or with no forge at all.
