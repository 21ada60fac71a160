//! `getelementptr`, as an instruction or a constant, reduced to a base, scaled indices and one constant offset.

use smallvec::SmallVec;

use super::Parser;
use super::constants::{Expr, Form};
use crate::{ApInt, Constant, Diagnostic, Flags, Op, POINTER_BITS, Result, Shape, Type};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Gep {
    /// A vector if the base or any index is one.
    pub ty: Type,
    /// These hold for each step of adding the indices in order, and then the offset.
    pub flags: Flags,
    pub base: Expr,
    /// The indices that are not constant, with their strides in bytes.
    pub indices: SmallVec<[(Expr, u64); 1]>,
    pub offset: i64,
}

impl Gep {
    pub fn as_constant(&self) -> Option<Constant> {
        match &self.base.form {
            _ if !self.indices.is_empty() || self.ty.is_vector() => None,
            Form::Simple(Constant::Address(symbol, offset)) => {
                Some(Constant::Address(*symbol, offset.wrapping_add(self.offset)))
            }
            Form::Simple(Constant::Int(address)) => {
                Some(Constant::Int(address + &ApInt::signed(POINTER_BITS, self.offset)))
            }
            _ => None,
        }
    }

    fn add_index(&mut self, index: Expr, stride: u64) {
        if let Some(index) = index.as_int() {
            let index = index.to_i64().or_else(|| index.trunc(POINTER_BITS).to_i64()).unwrap_or_default();
            self.offset = self.offset.wrapping_add(index.wrapping_mul(stride as i64));
        } else if stride != 0 {
            // This index moves ahead of the offset, and may leave the object unless no step goes backwards.
            if self.offset != 0 && !self.flags.contains(Flags::NUW) {
                self.flags = Flags::empty();
            }
            self.indices.push((index, stride));
        }
    }
}

impl Parser<'_, '_> {
    pub fn gep_flags(&mut self) -> Result<Flags> {
        self.flags(Op::PtrAdd { stride: 1 })
    }

    pub fn gep_expression(&mut self) -> Result<Expr> {
        let flags = self.gep_flags()?;
        if self.eat("inrange") {
            self.skip_group()?;
        }
        self.expect("(")?;
        let gep = self.gep(flags, Self::constant)?;
        self.expect(")")?;
        Ok(Expr { ty: gep.ty, form: gep.as_constant().map_or_else(|| Form::Gep(Box::new(gep)), Form::Simple) })
    }

    /// Reads the type, the base and the indices. `operand` reads what follows the type of each.
    #[inline]
    pub fn gep(&mut self, flags: Flags, mut operand: impl FnMut(&mut Self, Type) -> Result<Expr>) -> Result<Gep> {
        let pointee = self.shape()?;
        self.expect(",")?;
        let (loc, ty) = (self.token.loc, self.value_type()?);
        if !ty.element().is_ptr() {
            return Err(Diagnostic::new(loc, format!("the base of an address must be a pointer, not '{ty}'")));
        }
        let mut gep = Gep { ty, flags, base: operand(self, ty)?, indices: SmallVec::new(), offset: 0 };

        let mut outer: Option<&Shape> = None;
        while self.eat_operand_comma() {
            self.eat("inrange");
            let (loc, ty) = (self.token.loc, self.value_type()?);
            let index = operand(self, ty)?;
            if ty.is_vector() && !gep.ty.is_vector() {
                gep.ty = ty.with_element(gep.ty);
            }
            if !ty.element().is_int() || (ty.is_vector() && ty.lanes() != gep.ty.lanes()) {
                return Err(Diagnostic::new(loc, format!("'{ty}' cannot index '{}'", gep.ty)));
            }
            let element = match outer {
                None => &pointee,
                Some(Shape::Array(array)) => &array.element,
                Some(Shape::Value(vector)) if vector.is_vector() => {
                    gep.add_index(index, vector.element().store_size().into());
                    outer = Some(&Shape::Void);
                    continue;
                }
                Some(Shape::Struct(structure)) => {
                    let field = index.as_int().and_then(|index| structure.fields.get(index.to_u64()? as usize));
                    let field = field.ok_or_else(|| Diagnostic::new(loc, "this index is not the number of a field"))?;
                    gep.offset = gep.offset.wrapping_add(field.offset as i64);
                    outer = Some(&field.shape);
                    continue;
                }
                Some(_) => return Err(Diagnostic::new(loc, "too many indices: this one indexes a scalar")),
            };
            gep.add_index(index, element.layout(&self.scope.data_layout).size);
            outer = Some(element);
        }
        Ok(gep)
    }
}
