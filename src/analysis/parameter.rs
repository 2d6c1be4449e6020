//! The parameters that a sweep can vary, and their values.

use std::fmt;

use strum::VariantArray;

use crate::format::{from_ron, to_ron_line};
use crate::level::{Actor, Behaviour, Level, NumericProperty, Point, suggest_or_list_names};

/// A parameter of a level. `Display` gives its input syntax: `Shark.speed`, `rules.turns`.
#[derive(Clone, Debug, PartialEq)]
pub enum Parameter {
    /// A property of one actor, or of every member of a team.
    Actor(String, ActorProperty),
    Turns,
    MaxTicks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ActorProperty {
    Dial(NumericProperty),
    At,
    X,
    Y,
    Behaviour,
    /// The `gain` of `Navigate`.
    #[strum(serialize = "behaviour.gain")]
    Gain,
    /// The `within` of `Arrive`.
    #[strum(serialize = "behaviour.within")]
    Within,
    Idle,
    Motion,
    AtWall,
    WhenCaught,
    Chases,
    Team,
    Gun,
    #[strum(serialize = "gun.every")]
    GunEvery,
    #[strum(serialize = "gun.speed")]
    GunSpeed,
    #[strum(serialize = "gun.range")]
    GunRange,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ParameterValue {
    Number(f64),
    Position(Point),
    /// In level-file syntax, such as `Search(AStar)`. Names are unquoted.
    Text(String),
}

impl ActorProperty {
    pub fn all() -> impl Iterator<Item = Self> {
        use ActorProperty::*;
        let first_group = [At, X, Y, Behaviour, Gain, Within, Idle, Motion, AtWall, WhenCaught];
        let second_group = [Chases, Team, Gun, GunEvery, GunSpeed, GunRange];
        self::NumericProperty::VARIANTS
            .iter()
            .copied()
            .map(Dial)
            .chain(first_group)
            .chain(second_group)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Dial(numeric) => numeric.into(),
            other => other.into(),
        }
    }

    /// Returns whether this property can affect `actor` in its current configuration.
    fn is_relevant_to(self, actor: &Actor) -> bool {
        match self {
            Self::Dial(
                NumericProperty::TurnRate | NumericProperty::Accel | NumericProperty::Spacing,
            ) => !actor.motion.is_grid(),
            Self::Gain => matches!(actor.behaviour, Behaviour::Navigate { .. }),
            Self::Within => matches!(actor.behaviour, Behaviour::Arrive { .. }),
            Self::Idle => !actor.has_unlimited_vision(),
            Self::Gun | Self::GunEvery | Self::GunSpeed | Self::GunRange => actor.gun.is_some(),
            _ => true,
        }
    }

    /// Returns whether setting one of the two properties can change the other.
    fn overlaps(self, other: Self) -> bool {
        use ActorProperty::*;
        let contains = |parent, property| {
            matches!(
                (parent, property),
                (At, X | Y)
                    | (Behaviour, Gain | Within)
                    | (Gain, Within)
                    | (Gun, GunEvery | GunSpeed | GunRange)
            )
        };
        self == other || contains(self, other) || contains(other, self)
    }

    fn set_value(self, actor: &mut Actor, value: &ParameterValue) -> Result<(), String> {
        match self {
            Self::Dial(NumericProperty::TurnRate) if value.is_none() => actor.turn_rate = None,
            Self::Dial(NumericProperty::Accel) if value.is_none() => actor.accel = None,
            Self::Dial(NumericProperty::Sight) if value.is_none() => actor.sight = None,
            Self::Dial(numeric) if numeric.is_integer() => {
                numeric.set(actor, value.to_u32()?.into())
            }
            Self::Dial(numeric) => numeric.set(actor, value.to_number()?),
            Self::At => match value {
                ParameterValue::Position(position) => actor.at = *position,
                _ => return Err(format!("`{value}` is not a place; write `(3, 4)` or `all`")),
            },
            Self::X => actor.at.x = value.to_number()?,
            Self::Y => actor.at.y = value.to_number()?,
            Self::Behaviour => actor.behaviour = value.to_behaviour()?,
            Self::Idle => actor.idle = value.to_behaviour()?,
            Self::Gain => actor.behaviour = Behaviour::Navigate { gain: value.to_number()? },
            Self::Within => actor.behaviour = Behaviour::Arrive { within: value.to_number()? },
            Self::Motion => actor.motion = value.parse_ron()?,
            Self::AtWall => actor.at_wall = value.parse_ron()?,
            Self::WhenCaught => actor.when_caught = value.parse_ron()?,
            Self::Chases => actor.chases = value.to_optional_name(),
            Self::Team => actor.team = value.to_optional_name(),
            Self::Gun => actor.gun = value.parse_ron()?,
            Self::GunEvery => actor.gun.get_or_insert_default().every = value.to_u32()?,
            Self::GunSpeed => actor.gun.get_or_insert_default().speed = value.to_number()?,
            Self::GunRange => actor.gun.get_or_insert_default().range = value.to_number()?,
        }
        Ok(())
    }
}

impl Parameter {
    /// Returns the parameters relevant to `actor`, followed by those of the rules, for a picker.
    pub fn list_for_actor(actor: &Actor) -> Vec<Self> {
        let properties = ActorProperty::all().filter(|property| property.is_relevant_to(actor));
        let parameters = properties.map(|property| Self::Actor(actor.name.clone(), property));
        parameters.chain([Self::Turns, Self::MaxTicks]).collect()
    }

    /// Returns example values, in the syntax that follows `=`.
    pub fn example_values(&self, level: &Level) -> String {
        let Self::Actor(name, property) = self else {
            return if *self == Self::Turns { "Together,InOrder" } else { "100..500:100" }.into();
        };
        let last_cell = level.map.size() - 1;
        match property {
            ActorProperty::X => return format!("0..{}", last_cell.x),
            ActorProperty::Y => return format!("0..{}", last_cell.y),
            ActorProperty::Chases | ActorProperty::Team => {
                let actor = level.actors.iter().find(|actor| actor.matches_name(name));
                let names = actor.map(|actor| {
                    if *property == ActorProperty::Team { &actor.team } else { &actor.chases }
                });
                let current_name = names.and_then(|name| to_ron_line(name.as_ref()?).ok());
                return current_name.map_or("None".into(), |name| name + ",None");
            }
            ActorProperty::Dial(NumericProperty::Speed) | ActorProperty::GunSpeed => "0.5..2:0.25",
            ActorProperty::Dial(NumericProperty::Interval | NumericProperty::Sight)
            | ActorProperty::Within => "1..8",
            ActorProperty::Dial(NumericProperty::Delay) => "0..10",
            ActorProperty::Dial(NumericProperty::Heading) => "0..315:45",
            ActorProperty::Dial(NumericProperty::Radius) => "0.1..0.5:0.1",
            ActorProperty::Dial(NumericProperty::TurnRate) => "5..45:5",
            ActorProperty::Dial(NumericProperty::Accel) => "0.05..0.5:0.05",
            ActorProperty::Dial(NumericProperty::View) => "45..360:45",
            ActorProperty::Dial(NumericProperty::Spacing) => "0..3:0.5",
            ActorProperty::At => "all",
            ActorProperty::Behaviour => "Direct,Lead,Intercept,ShortestPath",
            ActorProperty::Gain => "1..5",
            ActorProperty::Idle => "Still,Wander,Bounce",
            ActorProperty::Motion => "Grid4,Grid8,Free",
            ActorProperty::AtWall => "Slide,Stop",
            ActorProperty::WhenCaught => "Remove,Respawn,Stay",
            ActorProperty::Gun => "None,(every: 20)",
            ActorProperty::GunEvery | ActorProperty::GunRange => "5..30:5",
        }
        .into()
    }

    /// Parses text such as `Shark.speed`. An actor name may itself contain `.`.
    pub fn parse(level: &Level, text: &str) -> Result<Self, String> {
        let is_known = |name: &str| level.actors.iter().any(|actor| actor.matches_name(name));
        let splits =
            || text.rmatch_indices('.').map(|(index, _)| (&text[..index], &text[index + 1..]));
        let property = |name: &str| ActorProperty::all().find(|property| property.name() == name);
        let mut known_splits = splits().filter(|(name, _)| is_known(name));
        if let Some(parameter) = known_splits.clone().find_map(|(actor_name, property_name)| {
            Some(Self::Actor(actor_name.into(), property(property_name)?))
        }) {
            return Ok(parameter);
        }
        Err(match (text.strip_prefix("rules."), known_splits.next()) {
            (Some("turns"), _) => return Ok(Self::Turns),
            (Some("max_ticks"), _) => return Ok(Self::MaxTicks),
            (Some("seed"), _) => "seeds are varied on their own, as in `--seeds 1..100`".into(),
            (Some(rule), None) => {
                format!(
                    "`{rule}` is not a rule to vary; {}",
                    suggest_or_list_names(rule, &["turns", "max_ticks"])
                )
            }
            (_, Some((_, property_name @ ("name" | "look" | "colour")))) => {
                format!("`{property_name}` is not part of the chase, so there is nothing to sweep")
            }
            (_, Some((_, property_name))) => {
                let suggestion = suggest_or_list_names(
                    property_name,
                    &ActorProperty::all().map(ActorProperty::name).collect::<Vec<_>>(),
                );
                format!("an actor has no field `{property_name}`; {suggestion}")
            }
            (None, None) => {
                let name = splits()
                    .rfind(|(_, property_name)| property(property_name).is_some())
                    .or_else(|| splits().next());
                match name.and_then(|(name, _)| level.resolve_actor_name(name).err()) {
                    Some(error) => error,
                    None => format!("`{text}` names no field; write it like `Shark.speed`"),
                }
            }
        })
    }

    /// Returns an error if the name matches no actor or team, because `value` would then have no
    /// effect.
    pub fn set_value(&self, level: &mut Level, value: &ParameterValue) -> Result<(), String> {
        match self {
            Self::Turns => level.rules.turns = value.parse_ron()?,
            Self::MaxTicks => level.rules.max_ticks = value.to_u32()?.into(),
            Self::Actor(name, property) => {
                let mut is_known = false;
                for index in 0..level.actors.len() {
                    if level.actors[index].matches_name(name) {
                        is_known = true;
                        property.set_value(&mut level.actors[index], value)?;
                    }
                }
                if !is_known {
                    level.resolve_actor_name(name)?;
                }
            }
        }
        Ok(())
    }

    /// Returns whether setting this parameter can overwrite `earlier` for every actor that
    /// `earlier` names, so that a row would show a value that its run did not use.
    pub(super) fn overwrites(&self, earlier: &Self, level: &Level) -> bool {
        let (Self::Actor(name, property), Self::Actor(earlier_name, earlier_property)) =
            (self, earlier)
        else {
            return self == earlier;
        };
        let mut earlier_actors =
            level.actors.iter().filter(|actor| actor.matches_name(earlier_name));
        property.overlaps(*earlier_property) && earlier_actors.all(|actor| actor.matches_name(name))
    }

    /// Whether this field only sets a parameter of `value`, which `earlier` has set.
    pub(super) fn refines(&self, earlier: &Self, value: &ParameterValue) -> bool {
        let (Self::Actor(_, property), Self::Actor(_, earlier_property)) = (self, earlier) else {
            return false;
        };
        match (earlier_property, property) {
            (ActorProperty::Behaviour, ActorProperty::Gain) => {
                matches!(value.to_behaviour(), Ok(Behaviour::Navigate { .. }))
            }
            (ActorProperty::Behaviour, ActorProperty::Within) => {
                matches!(value.to_behaviour(), Ok(Behaviour::Arrive { .. }))
            }
            (
                ActorProperty::Gun,
                ActorProperty::GunEvery | ActorProperty::GunSpeed | ActorProperty::GunRange,
            ) => !value.is_none(),
            _ => false,
        }
    }

    /// Returns the table columns of this parameter: two for a position, otherwise one.
    pub fn column_names(&self) -> Vec<String> {
        match self {
            Self::Actor(name, ActorProperty::At) => vec![format!("{name}.x"), format!("{name}.y")],
            other => vec![other.to_string()],
        }
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Actor(name, property) => write!(f, "{name}.{}", property.name()),
            Self::Turns => f.write_str("rules.turns"),
            Self::MaxTicks => f.write_str("rules.max_ticks"),
        }
    }
}

impl ParameterValue {
    /// Returns the coordinate on a plot's axis, if the value is numeric.
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    fn to_number(&self) -> Result<f64, String> {
        self.as_number().ok_or_else(|| format!("`{self}` is not a number"))
    }

    fn to_u32(&self) -> Result<u32, String> {
        let number = self.to_number()?;
        Some(number as u32)
            .filter(|&integer| f64::from(integer) == number)
            .ok_or_else(|| format!("{self} is not a whole number from 0 to {}", u32::MAX))
    }

    fn is_none(&self) -> bool {
        matches!(self, Self::Text(text) if text == "None")
    }

    fn to_optional_name(&self) -> Option<String> {
        (!self.is_none()).then(|| self.to_string())
    }

    fn parse_ron<T: serde::de::DeserializeOwned>(&self) -> Result<T, String> {
        from_ron(&self.to_string()).map_err(|error| error.message)
    }

    /// A bare name such as `Navigate` gets the default settings.
    fn to_behaviour(&self) -> Result<Behaviour, String> {
        self.parse_ron().or_else(|error| from_ron(&format!("{self}()")).map_err(|_| error))
    }
}

impl fmt::Display for ParameterValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{}", number + 0.0),
            Self::Position(position) => write!(f, "({}, {})", position.x, position.y),
            Self::Text(text) => f.write_str(text),
        }
    }
}
