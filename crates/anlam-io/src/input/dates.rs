//! The day of a date, however Turkish users, spreadsheets and Twitter write it.

use jiff::civil::{Date, Time, date};
use jiff::fmt::strtime;
use jiff::fmt::temporal::{DateTimeParser, Pieces};
use jiff::tz::{Offset, TimeZone, TimeZoneDatabase};
use jiff::{Span, Timestamp};

use super::columns::fold;
use super::parse_number;

const MONTHS: [&str; 24] = [
    "ocak",
    "subat",
    "mart",
    "nisan",
    "mayis",
    "haziran",
    "temmuz",
    "agustos",
    "eylul",
    "ekim",
    "kasim",
    "aralik",
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
/// Weekdays and other words that say nothing more, which may be cut short as months may.
const IDLE_WORDS: &str = "pazartesi sali carsamba persembe cumartesi pzt cmt cts monday tuesday wednesday \
                          thursday friday saturday sunday saat";

/// A date with what its spelling tells of the time.
struct Written {
    date: Date,
    time: Option<Time>,
    offset: Option<Offset>,
}

/// Finds the day on which a written date falls in one time zone.
#[derive(Debug, Clone)]
pub struct Calendar {
    zone: TimeZone,
    written_in: Option<TimeZone>,
    format: Option<String>,
}

impl Calendar {
    /// Days are those of `zone`. Times without an offset are `written_in` another zone, if one is given.
    /// A `format` in the notation of `strftime` replaces the known spellings.
    pub fn new(zone: &str, written_in: Option<&str>, format: Option<&str>) -> Result<Self, String> {
        let find = |name: &str| {
            DateTimeParser::new().parse_time_zone_with(&TimeZoneDatabase::bundled(), name).map_err(|_| {
                format!("no time zone is called '{name}'; write one like Europe/Istanbul, UTC or +03:00")
            })
        };
        let written_in = written_in.map(find).transpose()?;
        Ok(Self { zone: find(zone)?, written_in, format: format.map(str::to_owned) })
    }

    /// The day of `text`, if it is a date.
    pub(super) fn day(&self, text: &str) -> Option<Date> {
        let Written { date, time, offset } = match &self.format {
            Some(format) => formatted(text, format)?,
            None => parse_number(text).map_or_else(|| iso(text).or_else(|| spelled(text)), numbered)?,
        };
        let day = match (time, offset.map(TimeZone::fixed).or_else(|| self.written_in.clone())) {
            (Some(time), Some(zone)) => {
                self.zone.to_datetime(zone.to_timestamp(date.to_datetime(time)).ok()?).date()
            }
            _ => date,
        };
        (1000..3000).contains(&day.year()).then_some(day)
    }

    /// Whether `text` would be another day to those who write the month first, as with slashes many do.
    pub(super) fn is_ambiguous(&self, text: &str) -> bool {
        let is_month = |number: &str| number.parse().is_ok_and(|number: u8| number <= 12);
        self.format.is_none() && text.split('/').take(2).filter(|number| is_month(number)).count() == 2
    }
}

fn formatted(text: &str, format: &str) -> Option<Written> {
    let parsed = strtime::parse(format, text).ok()?;
    let time = parsed.hour().and(parsed.to_time().ok());
    Some(Written { date: parsed.to_date().ok()?, time, offset: parsed.offset() })
}

fn iso(text: &str) -> Option<Written> {
    let pieces = Pieces::parse(text).ok()?;
    Some(Written { date: pieces.date(), time: pieces.time(), offset: pieces.to_numeric_offset() })
}

/// A spreadsheet's count of days, `20230514`, or Unix time in seconds or milliseconds. Their sizes tell them apart.
fn numbered(number: f64) -> Option<Written> {
    let whole = number as i64;
    let instant = match whole {
        20_000..80_000 => {
            let seconds = Span::new().seconds((number * 86_400.0).round() as i64);
            let moment = date(1899, 12, 30).at(0, 0, 0, 0).checked_add(seconds).ok()?;
            let time = (number.fract() != 0.0).then(|| moment.time());
            return Some(Written { date: moment.date(), time, offset: None });
        }
        19_000_000..30_000_000 => return iso(&whole.to_string()),
        100_000_000..10_000_000_000 => Timestamp::from_second(whole),
        100_000_000_000..10_000_000_000_000 => Timestamp::from_millisecond(whole),
        _ => return None,
    };
    let moment = Offset::UTC.to_datetime(instant.ok()?);
    Some(Written { date: moment.date(), time: Some(moment.time()), offset: Some(Offset::UTC) })
}

/// Reads the words of a date in any order: `14.05.2023 21:30`, `14 Mayıs 2023 Pazar`,
/// `Sun May 14 21:30:00 +0000 2023`, `ÖS 9:30 · 14 May 2023`.
fn spelled(text: &str) -> Option<Written> {
    let (mut numbers, mut month) = (Vec::new(), None);
    let (mut time, mut offset, mut is_afternoon) = (None, None, None);
    for word in text.split(|gap: char| gap.is_whitespace() || ",·".contains(gap)) {
        let (word, sign) = match word.find(['+', '-']) {
            Some(at) if word.len() > 1 && is_before_offset(&word[..at]) => word.split_at(at),
            _ => (word, ""),
        };
        let name = fold(word);
        let begins = |whole: &str| name.len() >= 3 && whole.starts_with(&name);
        match name.as_str() {
            "" | "at" => {}
            "utc" | "gmt" | "z" => offset = offset.or(Some(Offset::UTC)),
            "am" | "oo" | "pm" | "os" => is_afternoon = Some(matches!(name.as_str(), "pm" | "os")),
            _ if word.starts_with(|first: char| first.is_ascii_digit()) => {
                let is_date_whole = numbers.len() + usize::from(month.is_some()) == 3;
                if word.contains(':') || is_date_whole {
                    time = Some(clock(word).filter(|_| time.is_none())?);
                } else {
                    numbers.extend(word.split(['.', '/', '-']).filter(|part| !part.is_empty()));
                }
            }
            _ if IDLE_WORDS.split(' ').any(begins) => {}
            _ => month = Some(month_named(word).filter(|_| month.is_none())?),
        }
        if !sign.is_empty() {
            offset = Some(signed_offset(sign)?);
        }
    }
    let date = match (&numbers[..], month) {
        (&[first, last], Some(month)) => day_first(first, month, last)?,
        (&[first, month, last], None) => {
            day_first(first, month.parse().ok().or_else(|| month_named(month))?, last)?
        }
        _ => return None,
    };
    if let (Some(clock), Some(is_afternoon)) = (time, is_afternoon) {
        time = Some(clock.with().hour(clock.hour() % 12 + 12 * i8::from(is_afternoon)).build().ok()?);
    }
    Some(Written { date, time, offset })
}

fn is_before_offset(word: &str) -> bool {
    word.is_empty() || word.contains(':') || ["utc", "gmt"].contains(&fold(word).as_str())
}

fn month_named(word: &str) -> Option<i8> {
    let name = fold(word);
    let index = MONTHS.iter().position(|month| name.len() >= 3 && month.starts_with(&name))?;
    Some(index as i8 % 12 + 1)
}

/// The day comes first, unless a year of four digits does.
fn day_first(first: &str, month: i8, last: &str) -> Option<Date> {
    let (day, year) = if first.len() == 4 { (last, first) } else { (first, last) };
    let year = match (year.len(), year.parse().ok()?) {
        (2, short @ ..69) => 2000 + short,
        (2, short) => 1900 + short,
        (4, whole) => whole,
        _ => return None,
    };
    Date::new(year, month, day.parse().ok()?).ok()
}

/// `21:30:05`, or `21.30` as Turkish spells it. Seconds never change the day.
fn clock(word: &str) -> Option<Time> {
    let numbers: Vec<u64> = word.split([':', '.']).map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let &[hour, minute, ..] = &numbers[..] else { return None };
    Time::new(hour.try_into().ok()?, minute.try_into().ok()?, 0, 0).ok()
}

/// `+3`, `+0300` or `+03:00`.
fn signed_offset(text: &str) -> Option<Offset> {
    let digits = text.replace(':', "");
    let number = i32::from(digits.parse::<i16>().ok()?);
    let minutes = if digits.len() > 3 { number / 100 * 60 + number % 100 } else { number * 60 };
    Offset::from_seconds(minutes * 60).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn day(calendar: &Calendar, text: &str) -> String {
        calendar.day(text).map(|day| day.to_string()).unwrap_or_default()
    }

    #[test]
    fn every_spelling_gives_istanbuls_day() {
        let calendar = Calendar::new("Europe/Istanbul", None, None).unwrap();
        let spellings = "2023-05-14|2023-05-14 23:59:59|2023-05-13T21:00:00.000Z|2023-05-13 21:00:00+00:00|\
            2023-05-13 21:00:00 UTC|2023-05-15 01:00:00 +0900|2023/05/14|2023.5.14|14.05.2023|14.5.23|\
            14/05/2023 23:30|14-05-2023|14.05.2023 21.30|14.05.2023 - 21:30|14 Mayıs 2023 Pazar|14 MAYIS 2023|\
            14-May-23|May 14, 2023|Sat May 13 21:00:00 +0000 2023|Sun, 14 May 2023 20:59:00 GMT|\
            9:30 PM · May 13, 2023 UTC|ÖS 9:30 · 14 May 2023|13.05.2023 23:00 GMT+1|45060|45060,99|20230514|\
            1684011600|1684097999000";
        for text in spellings.split('|') {
            assert_eq!(day(&calendar, text), "2023-05-14", "{text}");
        }
        for text in ["05/14/2023", "31.02.2023", "14.05", "Mayıs 2023", "dün", "2023", "21:30", "1e300", "-"]
        {
            assert_eq!(day(&calendar, text), "", "{text}");
        }
    }

    #[test]
    fn zones_follow_their_history_and_leave_bare_days_alone() {
        let calendar = Calendar::new("europe/istanbul", Some("UTC"), None).unwrap();
        assert_eq!(day(&calendar, "2015-01-10 21:30"), "2015-01-10");
        assert_eq!(day(&calendar, "2017-01-10 21:30"), "2017-01-11");
        let calendar = Calendar::new("-05:00", Some("UTC"), Some("%m/%d/%Y")).unwrap();
        assert_eq!(day(&calendar, "05/14/2023"), "2023-05-14");
        assert!(Calendar::new("Ankara", None, None).unwrap_err().contains("Europe/Istanbul"));
    }
}
