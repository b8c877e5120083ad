/// Implements [`Recorded`](crate::stored::Recorded) field by field. Every field or variant of both types must
/// be named, so a change to either fails to compile here.
///
/// | Part | Meaning |
/// |---|---|
/// | `gap as gap_s` | The field has another name in the record |
/// | `unbounded { .. }` | These floats may be infinite, so they are copied unchecked |
/// | `rebuilt { .. }` | These fields are not stored, and start from their default |
/// | `if Self::is_sound` | What a loaded value must pass, beyond the checks of its fields |
/// | `enum` in front | The names are variants, each with its fields |
#[macro_export]
macro_rules! record {
    (enum $working:ty => $module:ident::$record:ident {
        $($variant:ident $(($value:ident))? $({ $($field:ident $(as $name:ident)?),+ })?),+ $(,)?
    }) => {
        impl $crate::stored::Recorded for $working {
            type Record = $module::$record;

            fn to_record(&self) -> Self::Record {
                match self {$(
                    Self::$variant $(($value))? $({ $($field),+ })? => {
                        $($(let $field = $crate::stored::Recorded::to_record($field);)+)?
                        $module::$record::$variant
                            $(($crate::stored::Recorded::to_record($value)))?
                            $({ $($($name:)? $field),+ })?
                    }
                )+}
            }

            fn from_record(record: Self::Record) -> ::std::result::Result<Self, $crate::stored::Damaged> {
                Ok(match record {$(
                    $module::$record::$variant $(($value))? $({ $($($name:)? $field),+ })? => Self::$variant
                        $(($crate::stored::Recorded::from_record($value)?))?
                        $({ $($field: $crate::stored::Recorded::from_record($field)?),+ })?,
                )+})
            }
        }
    };
    ($working:ty => $module:ident::$record:ident { $($field:ident $(as $name:ident)?),+ $(,)? }
        $(unbounded { $($unbounded:ident),+ })? $(rebuilt { $($rebuilt:ident),+ })? $(if $is_sound:path)?
    ) => {
        impl $crate::stored::Recorded for $working {
            type Record = $module::$record;

            fn to_record(&self) -> Self::Record {
                let Self { $($field,)+ $($($unbounded,)+)? $($($rebuilt: _,)+)? } = self;
                $(let $field = $crate::stored::Recorded::to_record($field);)+
                $module::$record { $($($name:)? $field,)+ $($($unbounded: Clone::clone($unbounded),)+)? }
            }

            fn from_record(record: Self::Record) -> ::std::result::Result<Self, $crate::stored::Damaged> {
                let $module::$record { $($($name:)? $field,)+ $($($unbounded,)+)? } = record;
                let value = Self {
                    $($field: $crate::stored::Recorded::from_record($field)?,)+
                    $($($unbounded,)+)?
                    $($($rebuilt: Default::default(),)+)?
                };
                $(let value = $crate::stored::checked(value, $is_sound)?;)?
                Ok(value)
            }
        }
    };
}
