; The lanes of a vector have no padding between them.

; EXPECT: offset(2) == 6
define i64 @offset(i64 %lane) {
  %address = getelementptr <4 x i24>, ptr null, i64 0, i64 %lane
  %offset = ptrtoint ptr %address to i64
  ret i64 %offset
}
