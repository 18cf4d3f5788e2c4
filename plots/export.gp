# The title and the key are placed by hand, so that all three formats come out alike.
set tmargin at screen 1 - above / height
set bmargin at screen below / height
set label title_text at screen 10 / width, 1 - 16 / height left font ',14'
set label subtitle at screen 10 / width, 1 - 35 / height left font ',11' textcolor rgb '#555555'
set label x_label at graph 0.5, screen (below - 40) / height center
do for [i = 1:(show_key ? series : 0)] {
    key_x = (14 + (i - 1) % key_columns * (letter * longest + 50)) / width
    key_y = (18 * (key_rows - (i - 1) / key_columns) - 6) / height
    if (line[i]) { set arrow from screen key_x, key_y to screen key_x + 28 / width, key_y nohead linestyle i }
    if (symbols[i]) {
        set label '' at screen key_x + 14 / width, key_y point linecolor rgb ink(i) pointtype shape(i) pointsize 0.85
    }
    set label name[i] at screen key_x + 34 / width, key_y left
}

set terminal svg noenhanced size width, height font 'sans-serif,12' background 'white'
set output './'.stem.'.svg'
eval draw
if (strstrt(GPVAL_TERMINALS, 'pngcairo')) {
    set terminal pngcairo noenhanced size 2 * width, 2 * height font 'sans,12' fontscale 1.5 linewidth 2 pointscale 2
    set output './'.stem.'.png'
    eval draw
    set terminal pdfcairo noenhanced size width / 96, height / 96 font 'sans,12' fontscale 0.56 pointscale 0.75
    set output './'.stem.'.pdf'
    eval draw
}
unset output
