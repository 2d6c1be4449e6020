//! The simulation. [`Engine::step`] is the only way to advance a [`World`] by one tick.

pub mod behaviours;
mod broad_phase;
mod bullets;
mod contact;
mod decision;
mod diffusion_cache;
mod dodge;
mod engine;
mod error;
pub mod explanation;
mod gun;
mod input;
mod locomotion;
mod nearest;
mod perception;
mod query;
mod respawn;
mod scenario;
mod tick_context;
mod tick_report;
mod timers;
mod trajectory;
mod world;

pub(crate) use contact::is_simultaneous;
pub use decision::{DecisionContext, MoveIntent};
pub use engine::Engine;
pub use error::SimulationError;
pub use explanation::Explanation;
pub use input::{PlayerInput, StepList, list_key_steps};
pub(crate) use perception::can_see;
pub use scenario::{CompiledActor, Scenario};
pub use tick_report::{ActorMove, BulletMove, Event, EventKind, TickReport};
pub use trajectory::Trajectory;
pub use world::{ActorState, ActorStatus, Bullet, GameResult, World};

pub use crate::level::ActorId;
