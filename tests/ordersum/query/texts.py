BRIDGE = (
    "The Harlow bridge closed on Monday after an inspection. Engineers found rust in two of its cables. "
    "Buses now take the coast road, which adds twenty minutes. Shopkeepers on the east bank fear a poor summer. "
    "The bridge will reopen on 14 October. It will then carry lorries as well. The council meets again on Friday."
)
BAKERY = (
    "A bakery opened in Mill Street last week. Marta Quill runs the ovens with her brother. "
    "Rye loaves cost four pounds. The queue reached the corner on Saturday."
)
CHOIR = "The choir sings on Sundays. Forty members came to the first rehearsal. New tenors are welcome."
REOPEN, ANSWER = "When does the bridge reopen?", "The bridge will reopen on 14 October."


def texts(result):
    return [sentence["text"] for sentence in result["sentences"]]
