"""Words that say nothing about a subject."""

STOP_WORDS = frozenset(
    """
    a about above actually after again against ah all almost already also although am an and
    another any anything anyway are aren arent around as at be because been before being below
    between both but by can cannot cant could couldn couldnt d did didn didnt do does doesn doesnt
    doing don done dont during each either else etc even ever every few for from further get gets
    getting go goes going gonna got had hadn has hasn have haven having he her here hers herself
    him himself his hmm how however i id if im in instead into is isn isnt it its itself ive just
    let lets ll m may maybe me might more most much must my myself need needs no nor not now of off
    oh on once one only onto or other others our ours ourselves out over own per quite rather re
    really s same shall she should shouldn since so some something still such t than that thats
    the their theirs them themselves then there theres these they thing things this those though
    through thus to too under until up upon us ve very via want wanted wants was wasn wasnt we well
    were weren what whats when where whether which while who whom whose why will with within
    without won wont would wouldn yet you your yours yourself
    ahead alright awesome bye continue cool fine good great hello hey hi lgtm nice nope noted ok
    okay perfect please pls proceed sorry sounds sure thank thanks thx welcome wow yeah yep yes yup
    redacted
    """.split()
)

# A pair that holds one of these straddles two words.
STOP_CHARACTERS = frozenset("的了吗嗎呢吧啊呀嘛哦喔嗯我你您他她它们們这這那哪么麼是把被也就很")
STOP_PAIRS = frozenset(
    """
    一下 一个 一個 一些 可以 能否 如何 如果 因为 因為 所以 但是 然后 然後 现在 現在 目前 已经 已經
    没有 沒有 有没 有沒 不能 能不 应该 應該 需要 或者 还有 還有 以及 继续 繼續 谢谢 謝謝 辛苦
    为什 為什 请问 請問 时候 時候 其他 其实 其實 比如 例如 等等 看看 好像 感觉 感覺 觉得 覺得 完成
    """.split()
)
