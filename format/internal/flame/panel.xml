<defs>
  <pattern id="stripes" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
    <rect width="6" height="6" fill="#d3e3f3"/>
    <rect width="2" height="6" fill="#aec8e4"/>
  </pattern>
</defs>
<foreignObject id="controls" x="1%" width="98%" height="96">
  <div xmlns="http://www.w3.org/1999/xhtml">
    <div id="tools">
      <button id="reset" disabled="">Reset zoom</button>
      <input id="search" type="search" aria-label="Search" placeholder="Search (press /)" spellcheck="false"/>
    </div>
    <output id="matched"></output>
    <div id="details"><span id="name"></span><span id="facts"></span></div>
  </div>
</foreignObject>
