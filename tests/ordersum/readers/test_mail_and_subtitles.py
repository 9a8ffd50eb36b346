import random
import textwrap
from email.message import EmailMessage

import pytest

from .reading import eligible, read, sentence

NEW = ["The café on the pier will close on 14 June.", "Please keep your crates packed until the lift has been mended."]
OLD = "The whole company will move on 31 May."
ENDINGS = {
    "signature": "-- \nAnn Orde\nHarbour master.\n\nThis message is confidential.",
    "sign-off": "Best regards,\n\nAnn Orde\n\nThis message is confidential.",
    "phone": "Sent from my phone",
    "quoted": f"On Mon, 13 May 2024 at 16:40, Bob Lind <bob@example.org> wrote:\n> {OLD}\n>> It is older.",
    "quoted in German": f"Am 13.05.2024 um 16:40 schrieb Bob Lind:\n\n> {OLD}",
    "unmarked": f"On 13 May 2024, Bob Lind wrote:\n\n{OLD}",
    "original": f"-----Original Message-----\nFrom: Bob\nSent: Monday\nTo: Ann\n\n{OLD}",
    "headers alone": f"________________\nVon: Bob\nGesendet: Montag\nAn: Ann\nBetreff: Umzug\n\n{OLD}",
}


def mail(text=None, html=None, **options):
    message = EmailMessage()
    message["From"], message["Subject"] = "Ann Orde <ann@example.org>", "Re: The move is off."
    if text:
        message.set_content(text, **options)
    if html:
        (message.add_alternative if text else message.set_content)(html, subtype="html")
    return message


@pytest.mark.parametrize("options", [{}, {"cte": "base64"}, {"cte": "quoted-printable", "charset": "latin-1"}], ids=str)
@pytest.mark.parametrize("ending", ENDINGS.values(), ids=ENDINGS)
def test_only_the_new_message(tmp_path, ending, options):
    message = mail(f"Hi Bob,\n\n{textwrap.fill(' '.join(NEW), 50)}\n\n{ending}\n", **options)
    assert read(tmp_path, "a.eml", bytes(message).replace(b"\n", b"\r\n")).sentences == NEW


@pytest.mark.parametrize(
    "ending",
    [
        f"<div class='gmail_quote'><div>On Monday Bob wrote:</div><blockquote>{OLD}</blockquote></div>",
        f"<blockquote type='cite'><p>{OLD}</p></blockquote>",
        f"<hr><div><b>From:</b> Bob<br><b>Sent:</b> Monday<br><b>To:</b> Ann</div><p>{OLD}</p>",
        "<p>Thanks,<br>Ann Orde</p><p>This message is confidential.</p>",
    ],
)
def test_mail_in_html(tmp_path, ending):
    assert read(tmp_path, "a.eml", bytes(mail(html=f"<div>{NEW[0]}</div><p>{NEW[1]}</p>{ending}"))).sentences == NEW


def test_answers_between_quotations_and_a_postscript(tmp_path):
    text = f"Thanks!\n\n> {OLD}\n{NEW[0]}\n\n> Is it?\n\n{NEW[1]}\n\nCheers,\nAnn\n\nPS: Bring a key."
    assert read(tmp_path, "a.eml", bytes(mail(text))).sentences == ["Thanks!", *NEW, "PS: Bring a key."]


def test_a_forwarded_message_is_a_last_resort_unless_it_is_all_there_is(tmp_path):
    forwarded = f"---------- Forwarded message ---------\nFrom: Bob\nDate: Monday\nTo: Ann\n\n{OLD}"
    found = read(tmp_path, "a.eml", bytes(mail(f"{NEW[0]}\n\n{forwarded}")))
    assert (found.sentences, eligible(found)) == ([NEW[0], OLD], NEW[:1])
    assert eligible(read(tmp_path, "a.eml", bytes(mail(forwarded)))) == [OLD]


def test_attachments_are_named_and_not_read(tmp_path):
    message = mail(NEW[0], "<p>It is the same.</p>")
    message.add_attachment(OLD, filename="old.txt")
    with pytest.warns(UserWarning, match="attachments.*old.txt"):
        assert read(tmp_path, "a.eml", bytes(message)).sentences == NEW[:1]


def subtitles(kind, cues):
    mark = "," if kind == "srt" else "."
    times = (
        f"00:{n // 30:02}:{2 * n % 60:02}{mark}500 --> 00:{(n + 1) // 30:02}:{(2 * n + 2) % 60:02}{mark}500"
        for n in range(len(cues))
    )
    blocks = [f"{number}\n{time}\n{cue}\n" for number, (time, cue) in enumerate(zip(times, cues, strict=True), start=1)]
    return "\n".join(
        blocks
        if kind == "srt"
        else ["WEBVTT\nKind: captions\n", "NOTE It is a comment.\n", *blocks, "NOTE So is this.\n"]
    )


@pytest.mark.parametrize("kind", ["srt", "vtt"])
def test_sentences_join_across_cues_and_know_their_time(tmp_path, kind):
    rng = random.Random(0)
    for _ in range(20):
        expected = [sentence(rng) for _ in range(rng.randint(1, 12))]
        cues = textwrap.wrap(" ".join(expected), rng.randint(20, 70))
        text = subtitles(kind, [textwrap.fill(cue, 35) for cue in cues]).replace("\n", rng.choice(["\n", "\r\n"]))
        found = read(tmp_path, f"a.{kind}", text.encode("utf-8-sig"))
        assert found.sentences == expected
        assert found.places["time"] == [2 * n + 0.5 for n, cue in enumerate(cues) for letter in cue if letter.isupper()]


@pytest.mark.parametrize("kind", ["srt", "vtt"])
def test_only_speech(tmp_path, kind):
    cues = [
        "[Music]",
        "{\\an8}<i>We sell fish</i> &amp; ...",
        '<font color="red">...chips.</font>',
        "- Is it shut\n- Yes, since",
        "1984",
        "(door slams)",
    ]
    assert read(tmp_path, f"a.{kind}", subtitles(kind, cues)).sentences == [
        "We sell fish & chips.",
        "Is it shut",
        "Yes, since 1984",
    ]


def test_voices_and_rolling_captions(tmp_path):
    cues = [
        " \n<v Ann>The pier<00:00:01.000><c> is</c>",
        "The pier is\nshut for",
        "shut for\nnine weeks",
        "<v Bob>That is long.",
    ]
    assert read(tmp_path, "a.vtt", subtitles("vtt", cues)).sentences == [
        "The pier is shut for nine weeks",
        "That is long.",
    ]
