; A long multiplication, which is split into words and then regrouped.

define iD @multiply_add(iN %a, iN %b, iD %c) {
  %x = zext iN %a to iD
  %y = zext iN %b to iD
  %product = mul iD %x, %y
  %r = add iD %product, %c
  ret iD %r
}
