# One call: what the host does in the upper lanes, and each stream of the GPU below. White there is idle.
height = 150 + 36 * lanes
set datafile separator ','
set title heading
set xlabel 'time ('.unit.')'
set xrange [0:span * 1.005]
set yrange [lanes - 0.4:-0.6]
set xtics out nomirror
set ytics scale 0
set border 1
set grid xtics linecolor '#dddddd'
if (colours > 1) { set key at screen 0.55, 0 center bottom horizontal samplen 2 reverse Left; set bmargin 5.5 } else { unset key }
array Name[7] = ['host code', 'launch or query', 'allocation', 'synchronisation', 'kernel', 'copy', 'fill']
array Fill[7] = ['#dddddd', '#c9b8e0', '#f0906a', '#f3d35b', '#7dbbe6', '#6fcfae', '#e6a8cb']
set style fill solid border linecolor '#555555'
data = './'.stem.'.csv'
draw = "plot for [c = 1:colours] data skip 1 using 2:($4 == c - 1 ? $1 : NaN):2:3:($1 - 0.36):($1 + 0.36) \
        with boxxyerror fillcolor rgb Fill[c] linewidth 0.3 title Name[c], \
    data skip 1 using (($2 + $3) / 2):1:(strcol(5)) with labels font ',9' notitle"

set terminal svg noenhanced size 1200, height font 'sans-serif,10' fontscale 1.3 background 'white'
set output './'.stem.'.svg'
eval draw
if (strstrt(GPVAL_TERMINALS, 'pngcairo')) {
    set terminal pngcairo noenhanced size 1200, height font 'sans,10'
    set output './'.stem.'.png'
    eval draw
}
unset output
