"""Terms of chores, whose result lives in git, and of small talk."""

from memlite_hooks.text.stem import stem

ROUTINE = frozenset(
    map(
        stem,
        """
        commit push pull pr create open merge rebase change branch main stage amend git run test
        lint try retry done finish ready morning help today 提交 推送 代码 代碼 改动 改動
        """.split(),
    )
)
