import fc from 'fast-check';

const TOKENS = [
  ...`cat sed head tail nl awk bat rtk read proxy env sudo timeout xargs bash -lc -c -n -i -e -r -I -C -- - cd git checkout tee
  cp rm apply_patch a.ts ../b /c ~ ~/d . .. 0 1 -5 +7 99999999999999999999 1,5p 5,1p 0,3p 3q 2:9 NR==3 NR<0 __proto__ if then
  else fi for in do done while case esac function coproc time select [[ ]] (( )) ( ) { } | |& || && & ; ;; ! < > >> << <<- <<<
  <( >( 2>&1 &> $ $x \${ $( $(( $[ $' \` " ' \\ * ? [ ] @( # = a= a=( EOF é 😀`.split(/\s+/),
  '\n',
  '\r\n',
  '\0',
  "''",
];

/** Strings made of the shell's own pieces, which reach far more of the classifier than random text does. */
export const shellSoup = fc
  .array(fc.tuple(fc.constantFrom(...TOKENS), fc.constantFrom(' ', ' ', ' ', '')), { maxLength: 14 })
  .map((pairs) => pairs.flat().join(''));
