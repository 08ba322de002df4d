"""What the names of columns and files hint at. They decide only where the values leave a choice."""

import re

Words = frozenset[str]


def _words(text: str) -> Words:
    return frozenset(text.split())


SENDER = _words(
    "src source from sender caller giver seller truster trustor author ego follower actor "
    "initiator origin attacker winner citing rater voter nominator respondent exporter lender "
    "payer donor reviewer commenter retweeter aggressor orig"
)
RECEIVER = _words(
    "dst dest destination target tgt to receiver reciever recipient callee called taker buyer "
    "trustee alter followee followed defender victim loser cited ratee rated nominee importer "
    "borrower payee mention mentioned friend partner ally addressee"
)
PERSON = _words("user player person member node student employee author actor name people uid")
# The other side of a list of who did what, where the ends are not both people.
THING = _words(
    "movie item product page article repo repository book song track artist tag hashtag thread "
    "course post question paper film game venue bill topic"
)
GROUP = _words(
    "group guild clan team alliance community class club party faction tribe committee squad "
    "department dept organization organisation cluster band household classroom"
)
ID = _words("id uid no nr num number code ccode key index idx row phone guid uuid")
TIME = _words(
    "time timestamp date datetime ts t since when at created sent epoch unixtime utc "
    "datum zeit fecha posted onset"
)
STEP = _words(
    "step timestep tick turn round wave period session season quarter semester frame snapshot term"
)
UNITS = {
    "ms": "elapsed_ms",
    "millisecond": "elapsed_ms",
    "second": "elapsed_s",
    "sec": "elapsed_s",
    "minute": "elapsed_min",
    "hour": "elapsed_h",
    "day": "elapsed_d",
    "week": "elapsed_w",
}
START = _words("start started begin began onset since from created joined join first formed st")
END = _words(
    "until end ended stop stopped to terminus revoked removed deleted expire expired expiry left "
    "leave finish finished closed dissolved terminated termination exit quit thru till"
)
# Times that are not those of the link.
OTHER_TIME = _words(
    "updated update modified edited birth born dob birthday retrieved exported scraped collected "
    "registered registration signup read seen ingested loaded "
    "responded answered accepted confirmed approved paid delivered received processed"
)
COUNT = _words("weight count n freq frequency link cnt wt w occurrence")
MEASURE = COUNT | _words(
    "amount quantity qty value duration length size score rating price age lat lon lng latitude "
    "longitude distance total volume strength rssi level rank population pop gdp"
)
SIGN = _words("sign rating sentiment vote vot trust weight polarity valence evaluation feedback")
TYPE = _words(
    "type kind relation relationship layer action event interaction activity behavior behaviour "
    "medium mode network tie verb edgetype reltype op operation"
)
# Under the other words for types, numbers may as well be strengths, counts or ids.
CODED_TYPE = _words("type kind layer edgetype reltype mode op operation")
STATE = _words(
    "trust friend friendship follow follower following access ally allies alliance tie partner "
    "partnership marriage married kin kinship advice nomination treaty pact membership roster "
    "spouse acquaintance knows wave survey snapshot"
)
ACTIVITY = _words(
    "message msg mail email call sms text trade attack chat reply comment like retweet mention "
    "transaction transfer payment gift contact interaction meeting answer raid visit match "
    "fight event activity post quote share tweet proximity"
)
ONE_WAY = _words(
    "trust follow follower following advice nomination cite citation cit message msg mail email "
    "call sms attack reply comment like retweet mention transfer payment gift answer vote rating"
)
TWO_WAY = _words(
    "friend friendship ally allies alliance marriage married spouse kin kinship coauthor "
    "coauthorship collaboration cooccurrence contact proximity meeting undirected"
)
SCORE = _words("score goal point pts run")
EARLIER = _words("former form previous prev prior old")
OUTCOME = _words("win won loss lost")
FAILED = _words("declined rejected refused denied pending failed cancelled canceled")
GRANT = _words(
    "grant granted join joined add added follow followed create created start started accept "
    "accepted begin enter entered formed subscribe connect up on friend"
)
REVOKE = _words(
    "revoke revoked leave left remove removed unfollow unfollowed delete deleted end ended stop "
    "quit kick kicked exit unfriend unfriended dissolve dissolved unsubscribe disconnect down off "
    "drop dropped expelled"
)


def tokens(name: str) -> list[str]:
    """The words and numbers in `senderId2` or `sender_id_2`."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub("([a-z])([A-Z])", r"\1 \2", name).lower())


def words_of(name: str) -> set[str]:
    """Also in the singular, and parted where they are run together, as in `userid`."""
    found = set(tokens(name))
    for word in list(found):
        if parts := re.fullmatch("(.{2,}?)(id|timestamp|time|date|year|month|day|name|code)", word):
            found |= set(parts.groups())
    return found | {word[:-1] for word in found if len(word) > 3 and word.endswith("s")}


def says(name: str, words: Words) -> bool:
    return not words.isdisjoint(words_of(name))
