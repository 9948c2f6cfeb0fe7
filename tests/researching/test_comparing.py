"""Synthetic pairs of sentences, and what one says about the other."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentwebsearch.researching.comparing import compare


def pairs(table):
    return [tuple(line.strip().split(" | ")) for line in table.strip().splitlines()]


SAME = pairs("""
    The ferry doesn’t run at night | The ferry does not run at night.
    The harbour ferry carries cars and bicycles.[3] | The harbour ferry regularly carries cars and bicycles.
    يبلغ طول الجسر ٥٠٠ متر | يبلغ طول الجسر 500 متر.
    The toll is 1,000 dollars | The toll is 1000 dollars.
    Pilots board the ships at the outer buoy | Pilots now board the ships at the outer buoy
""")

CONFLICT = pairs("""
    The price is 10 | The price is 90
    The monthly plan for small teams costs $10 per seat | The monthly plan for small teams costs $90 per seat
    The bridge is 1.5 km long | The bridge is 1,500 km long
    Thermostats save up to 10% | Thermostats save up to 23%
    The record low is -5 °C | The record low is 5 °C
    The bridge opened in 1998 | The bridge opened in 1999
    The bridge opened in May | The bridge opened in June
    In 2020 the town had 5,000 residents | In 2020 the town had 9,000 residents
    The latest version is 1.2.3 | The latest version is 1.2.4
    Python 3.11 was released in 2022 | Python 3.11 was released in 2021
    Ferries are running in winter | Ferries aren't running in winter
    The ferry can carry cars | The ferry can’t carry cars
    The ferry can carry cars | The ferry cannot carry cars
    The ferry will run in winter | The ferry won't run in winter
    The ferry runs in winter | The ferry no longer runs in winter
    There is evidence that tides affect sleep | There is no evidence that tides affect sleep
    Die Fähre fährt im Winter | Die Fähre fährt im Winter nicht
    El ferry funciona en invierno | El ferry no funciona en invierno
    A balsa funciona no inverno | A balsa não funciona no inverno
    De veerboot vaart in de winter | De veerboot vaart niet in de winter
    Паром ходит зимой | Паром не ходит зимой
    Prom kursuje w zimie | Prom nie kursuje w zimie
    渡轮冬季运行 | 渡轮冬季不运行
    岛上有医院 | 岛上没有医院
    大桥于2020年开通 | 大桥于2021年开通
    通行料は1000円です | 通行料は9000円です
""")

# These need units, synonyms or grammar. They may be left apart, but must never get the opposite verdict.
AGREEING = pairs("""
    Tides peak twice daily | The tide peaks two times a day.
    The toll is 1,000 dollars | The toll is $1000.
    The toll is ＄１０００ | The toll is one thousand dollars
    The city has 2.5 million residents | The city has 2,500,000 inhabitants
    The firm raised $5m | The firm raised 5 million dollars
    The firm employs two hundred and six people | The firm employs 206 people
    The firm employs twenty-one people | The firm employs 21 people
    The bridge is 1.5 km long | The bridge is 1,500 metres long
    The trail is 5 miles long | The trail is 8 km long
    The crossing takes 2 hours | The crossing takes 120 minutes
    Water boils at 100 °C | Water boils at 212°F
    Savings are 10-12% | Savings are between 10 and 12 percent
    The dam holds 2 to 3 million litres | The dam holds 2,000,000–3,000,000 litres
    The fare is $2.50 | The fare is 2.5 dollars
    The ferry leaves at 9 pm | The ferry leaves at 21:00
    The bridge opened on March 5, 2024 | The bridge opened on 5th March 2024
    The bridge opened on 2024-03-05 | The bridge opened on Mar. 5, 2024
    In 2020, 500 people visited the lighthouse | 500 people visited the lighthouse in 2020
    The latest version is 2.0 | The latest version is v2.0.0
    The water is not safe | The water is unsafe
    The ferry is not only fast but cheap | The ferry is fast and cheap
    Die Maut beträgt 1.000 Euro | Die Maut beträgt 1000 €
    Die Stadt hat zweihundertfünfzig Brücken | Die Stadt hat 250 Brücken
    Die Brücke wurde am 5. März 2024 eröffnet | Die Brücke wurde am 05.03.2024 eröffnet
    Le péage coûte quatre-vingt-dix euros | Le péage coûte 90 €
    La ville compte 1 500 000 habitants | La ville compte 1,5 million d'habitants
    El peaje cuesta treinta y cinco euros | El peaje cuesta 35 euros
    Приливы происходят дважды в день | Прилив происходит 2 раза в день
    Мост стоит пять миллионов рублей | Мост стоит 5 млн рублей
    潮汐每天出现两次高峰 | 潮汐每天都会出现2次高峰。
    这座城市有一万五千座桥 | 这座城市有15,000座桥
    票价上涨了百分之二十 | 票价上涨了２０％
    大桥于二〇二四年三月五日开通 | 大桥于2024年3月5日开通
    这项服务非常安全 | 这项服务是非常安全的
    橋の通行料は１０００円です | 橋の通行料は千円である。
    人口は1億2000万人です | 人口は120,000,000人だ
    통행료는 1만 원입니다 | 통행료는 10,000원이다
    पुल की लागत 5 लाख रुपये है | पुल की लागत 5,00,000 रुपये है।
    น้ำขึ้นวันละสองครั้ง | น้ำขึ้นวันละสองครั้ง ครับ
    Η γέφυρα άνοιξε το 1998 | Η ΓΕΦΥΡΑ ΑΝΟΙΞΕ ΤΟ 1998.
""")

DISAGREEING = pairs("""
    The ticket costs ten euros | The ticket is priced at ninety euros
    The toll is 10 euros, according to the operator. | Officials say that the toll is 90 euros.
    The toll for cars is 10 euros. | The toll for cars is 90 euros, and cameras collect it.
    The city has 2 million residents | The city has 2 billion residents
    The bridge is 5 km long | The bridge is 5 miles long
    Thermostats save 10-12% | Thermostats save 20%
    The hall seats more than 500 people | The hall seats 200 people
    The bridge opened in 1998 | The bridge opened in March 2003
    The bridge opened on 5 March 2024 | The bridge opened on March 6, 2024
    The ferry leaves at 9 am | The ferry leaves at 9 pm
    The library requires Python 3.10 | The library requires Python 3.1
    The library requires Java 17 | The library requires Java 21
    Python 3.12 is the latest release | Python 3.13 is the latest release
    The water is safe to drink | The water is unsafe to drink
    Fares rose by 3% last year | Fares fell by 3% last year
    Es gibt eine Maut für Autos | Es gibt keine Maut für Autos
    Le bac est ouvert en hiver | Le bac n'est pas ouvert en hiver
    Il traghetto funziona in inverno | Il traghetto non funziona in inverno
    Lautta kulkee talvella usein | Lautta ei kulkee talvella usein
    Το πλοίο λειτουργεί τον χειμώνα | Το πλοίο δεν λειτουργεί τον χειμώνα
    Phà hoạt động vào mùa đông | Phà không hoạt động vào mùa đông
    العبارة تعمل في الشتاء | العبارة لا تعمل في الشتاء
    नौका सर्दियों में चलती है | नौका सर्दियों में नहीं चलती है
    门票价格是10元 | 门票价格是九十元
    フェリーは冬に運航します | フェリーは冬に運航しません
    水道水は安全です | 水道水は安全ではない
    페리는 겨울에 운항한다 | 페리는 겨울에 운항하지 않는다
    เรือวิ่งในฤดูหนาว | เรือไม่วิ่งในฤดูหนาว
""")

UNRELATED = pairs("""
    The Basic plan costs $10 a month | The Pro plan costs $90 a month
    Plan A costs $10 | Plan B costs $90
    The harbour ferry ticket costs 10 euros | The harbour ferry child ticket costs 5 euros
    The harbour ferry ticket for adults costs 10 euros | The harbour ferry ticket for children costs 10 euros
    Annual consumer price inflation was 3% | Annual consumer price inflation was 9% in Turkey
    The town had 5,000 residents in 2010 | The town had 9,000 residents in 2020
    Python 3.11 was released in 2022 | Python 3.12 was released in 2023
    The iPhone 15 costs $799 | The iPhone 16 costs $799
    Line 1 serves the airport | Line 2 serves the airport
    The H100 has 80 GB of memory | The A100 has 40 GB of memory
    C++ has templates | C has no templates
    Acme said that quarterly sales rose 5% | Globex said that quarterly sales rose 9%
    It costs 10 euros | It costs 90 euros
    The toll is 10 dollars | The toll is 9 euros
    The hall seats more than 100 people | The hall seats 150 people
    The hall seats about 100 people | The hall seats 103 people
    The city has 2.1 million residents | The city has 2,140,000 residents
    The bridge opened in 2024 | The bridge opened in March 2024
    The bridge opened on 01/02/2024 | The bridge opened on 1 February 2024
    The bridge opened | The bridge opened in 1998
    The toll is not 10 euros | The toll is 90 euros
    Trains are faster than ferries | Ferries are faster than trains
    Cars pay 10 euros and lorries pay 90 euros | Cars pay 90 euros and lorries pay 10 euros
    Strong black coffee causes stomach ulcers | Strong black coffee may cause stomach ulcers
    Strong black coffee with sugar harms teeth | Strong black coffee without sugar harms teeth
    The night ferry to the island is safe | The night ferry to the island is safe and not costly
    Take the ferry, not the train | Take the train, not the ferry
    Fares did not rise last year | Fares fell last year
    The ferry runs in winter | The train does not run in winter
    The toll applies to vehicles from Denmark | The toll applies to vehicles to Denmark
    北京的人口是2000万 | 南京的人口是900万
    成人门票价格是90元 | 儿童门票价格是10元
    東京の人口は1400万人です | 京都の人口は140万人です
    Билет для взрослых стоит 90 рублей | Билет для детей стоит 10 рублей
    Feribot kışın her gün çalışıyor | Feribot kışın her gün çalışmıyor
""")


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        *((*pair, "same") for pair in SAME),
        *((*pair, "conflict") for pair in CONFLICT),
        *((*pair, "unrelated") for pair in UNRELATED),
    ],
)
def test_two_statements_are_judged_alike_in_either_order(first, second, expected):
    assert compare(first, second) == expected
    assert compare(second, first) == expected


@pytest.mark.parametrize(
    ("first", "second", "wrong"),
    [*((*pair, "conflict") for pair in AGREEING), *((*pair, "same") for pair in DISAGREEING)],
)
def test_other_wordings_never_get_the_opposite_verdict(first, second, wrong):
    assert wrong not in (compare(first, second), compare(second, first))


FRAMES = [
    "The toll is {} euros",
    "Die Maut beträgt {} Euro",
    "通行费是{}元",
    "通行料は{}円です",
    "Мост стоит {} рублей",
]


@given(st.sampled_from(FRAMES), st.integers(0, 10**12), st.integers(0, 10**12))
def test_different_numbers_are_never_agreement(frame, one, other):
    relation = compare(frame.format(one), frame.format(f"{other:,}".replace(",", "\u202f")))

    assert relation == ("same" if one == other else "conflict")


PIECES = st.lists(
    st.sampled_from([*"0123456789.,-/:%$ 万十年月不½٣'", " not ", " million", " May ", "v", " km", " toll ", " to "])
    | st.characters(),
    max_size=25,
).map("".join)


@given(PIECES, PIECES)
def test_any_text_can_be_compared(first, second):
    one, other = f"toll {first}", f"toll {second}"

    assert compare(one, other) == compare(other, one)
