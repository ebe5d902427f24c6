"""The PM's pages: the overview, the boards, the plan and the teams."""
