<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">
  <siteinfo>
    <sitename>Sample Science Wiki</sitename>
    <dbname>samplewiki</dbname>
    <case>first-letter</case>
    <namespaces>
      <namespace key="-2" case="first-letter">Media</namespace>
      <namespace key="-1" case="first-letter">Special</namespace>
      <namespace key="0" case="first-letter" />
      <namespace key="1" case="first-letter">Talk</namespace>
      <namespace key="2" case="first-letter">User</namespace>
      <namespace key="3" case="first-letter">User talk</namespace>
      <namespace key="4" case="first-letter">Wikipedia</namespace>
      <namespace key="5" case="first-letter">Wikipedia talk</namespace>
      <namespace key="6" case="first-letter">File</namespace>
      <namespace key="7" case="first-letter">File talk</namespace>
      <namespace key="8" case="first-letter">MediaWiki</namespace>
      <namespace key="9" case="first-letter">MediaWiki talk</namespace>
      <namespace key="10" case="first-letter">Template</namespace>
      <namespace key="11" case="first-letter">Template talk</namespace>
      <namespace key="12" case="first-letter">Help</namespace>
      <namespace key="13" case="first-letter">Help talk</namespace>
      <namespace key="14" case="first-letter">Category</namespace>
      <namespace key="15" case="first-letter">Category talk</namespace>
      <namespace key="100" case="first-letter">Portal</namespace>
      <namespace key="101" case="first-letter">Portal talk</namespace>
      <namespace key="828" case="first-letter">Module</namespace>
      <namespace key="829" case="first-letter">Module talk</namespace>
    </namespaces>
  </siteinfo>
  <page>
    <title>Magnet</title>
    <ns>0</ns>
    <id>1</id>
    <revision>
      <id>1001</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="784" xml:space="preserve">{{Infobox device
| name = Magnet
| material = [[Iron]], [[Steel]]
| produces = [[Magnetic field]]
}}
[[File:Bar magnet.svg|thumb|A bar magnet picking up [[iron]] filings]]
A '''magnet''' is an object that produces a [[magnetic field]]. Magnets attract [[iron]], nickel and cobalt, and also most kinds of [[steel]], because steel contains iron. Every magnet has a north pole and a south pole; opposite poles attract and like poles repel.&lt;ref name="poles"&gt;Cutting a magnet in half gives two magnets, each with both poles.&lt;/ref&gt;

== Uses ==
A small magnet can hold a note on the [[door]] of a [[refrigerator]]. The needle of a [[compass]] is a magnet too.&lt;ref name="poles" /&gt; An [[electromagnet]] can be switched off.

== Notes ==
{{reflist}}

[[Category:Magnetism]]
[[Category:Physics]]</text>
    </revision>
  </page>
  <page>
    <title>Magnetic field</title>
    <ns>0</ns>
    <id>2</id>
    <revision>
      <id>1002</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="495" xml:space="preserve">A '''magnetic field''' is the region around a [[magnet]] or an [[electric current]] in which a magnetic [[force]] acts. The field of a bar magnet is strongest at its poles. [[Earth]] has a magnetic field that comes from the motion of molten [[iron]] in its outer core.

== Seeing a field ==
Iron filings sprinkled around [[magnet]]s line up with the field, as does a [[compass]] needle. The field of an [[electromagnet]] fades when the current stops.

[[Category:Magnetism]]
[[Category:Physics]]</text>
    </revision>
  </page>
  <page>
    <title>Compass</title>
    <ns>0</ns>
    <id>3</id>
    <revision>
      <id>1003</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="377" xml:space="preserve">{{Infobox device
| name = Compass
| part = [[Magnet]]
| responds_to = [[Magnetic field]]
}}
A '''compass''' is an instrument for finding direction. Its needle is a light [[magnet]] that turns freely and lines up with the [[magnetic field]] of [[Earth]]. Nearby [[magnet]]s or large pieces of [[steel]] can make it point the wrong way.

[[Category:Magnetism]]
[[Category:Tools]]</text>
    </revision>
  </page>
  <page>
    <title>Electromagnet</title>
    <ns>0</ns>
    <id>4</id>
    <revision>
      <id>1004</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="500" xml:space="preserve">{{Infobox device
| name = Electromagnet
| core = [[Iron]]
| coil = [[Copper]]
}}
An '''electromagnet''' is a [[magnet]] whose [[magnetic field]] is made by an [[electric current]]. It is usually a coil of [[copper]] wire wound around an [[iron]] core. Adding more turns to the coil makes it stronger.

== A classroom model ==
A nail, a wire and one [[Electrochemical cell|cell]] joined in a [[Electric circuit|circuit]] will move a [[compass]] needle.

[[Category:Magnetism]]
[[Category:Electricity]]</text>
    </revision>
  </page>
  <page>
    <title>Electric current</title>
    <ns>0</ns>
    <id>5</id>
    <revision>
      <id>1005</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="454" xml:space="preserve">An '''electric current''' is a flow of electric charge. In a [[metal]] wire the moving charges are [[electron]]s. Current is measured in amperes with an instrument called an ammeter.

== Effects ==
A current passes easily through a [[Electrical conductor|conductor]] but hardly at all through an [[insulator]]. It can give off [[heat]] and [[light]], make [[sound]] in a buzzer or work an [[electromagnet]].

[[Category:Electricity]]
[[Category:Physics]]</text>
    </revision>
  </page>
  <page>
    <title>Electric circuit</title>
    <ns>0</ns>
    <id>6</id>
    <revision>
      <id>1006</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="474" xml:space="preserve">An '''electric circuit''' is a closed path around which an [[electric current]] can flow. A simple circuit has a [[Electrochemical cell|cell]], a lamp and wires made of a [[Electrical conductor|conductor]]. A series circuit has one path, whereas a parallel circuit has several branches.

== Switches ==
An open switch leaves a gap of [[air]], which is an [[insulator]]. A [[Spring (device)|spring]] often holds the [[battery]] against its contacts.

[[Category:Electricity]]</text>
    </revision>
  </page>
  <page>
    <title>Electrical conductor</title>
    <ns>0</ns>
    <id>7</id>
    <revision>
      <id>1007</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="436" xml:space="preserve">An '''electrical conductor''' is a material through which an [[electric current]] passes easily. [[Metal]]s such as [[copper]] conduct well because some of their [[electron]]s move freely. Silver is the best conductor of all metals at room [[temperature]].

== Other conductors ==
Salty [[water]] and liquid [[Mercury (element)|mercury]] can both complete a [[Electric circuit|circuit]].

[[Category:Electricity]]
[[Category:Materials]]</text>
    </revision>
  </page>
  <page>
    <title>Insulator</title>
    <ns>0</ns>
    <id>8</id>
    <revision>
      <id>1008</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="330" xml:space="preserve">An '''insulator''' is a material that resists the flow of [[electric current]] or of [[heat]]. Rubber, glass and plastic are electrical insulators. The wires of an [[electric circuit]] are coated with an insulator so that people do not touch the [[Electrical conductor|conductor]].

[[Category:Electricity]]
[[Category:Materials]]</text>
    </revision>
  </page>
  <page>
    <title>Electrochemical cell</title>
    <ns>0</ns>
    <id>9</id>
    <revision>
      <id>1009</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="620" xml:space="preserve">{{other uses|Cell}}
{{Infobox device
| name = Electrochemical cell
| input = [[Chemical reaction]]
| output = [[Electric current]]
}}
An '''electrochemical cell''' is a device that makes an [[electric current]] from a [[chemical reaction]], or uses a current to drive one. It has two electrodes in contact with a substance called the electrolyte. One or more cells packaged to power an [[electric circuit]] form a battery.

== Examples ==
Strips of zinc and [[copper]] pushed into a lemon make a weak cell. Some older button cells contained [[Mercury (element)|mercury]].

[[Category:Electricity]]
[[Category:Chemistry]]</text>
    </revision>
  </page>
  <page>
    <title>Energy</title>
    <ns>0</ns>
    <id>10</id>
    <revision>
      <id>1010</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="444" xml:space="preserve">'''Energy''' is the ability to do work or cause change. Its forms include [[kinetic energy]], [[potential energy]], [[light]] and [[sound]]. Energy can change form but cannot be created or destroyed, and it is measured in joules.

== Sources ==
People get energy from the [[Sun]], the [[wind]], the [[tide]]s and [[fossil fuel]]s. A [[Electrochemical cell|cell]] in a flashlight stores chemical energy.

[[Category:Physics]]
[[Category:Energy]]</text>
    </revision>
  </page>
  <page>
    <title>Kinetic energy</title>
    <ns>0</ns>
    <id>11</id>
    <revision>
      <id>1011</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="416" xml:space="preserve">'''Kinetic energy''' is the [[energy]] that an object has because it is moving. It grows with both [[mass]] and speed. Doubling the speed of an object makes its kinetic energy four times as large.

== Formula ==
At speed ''v'', a mass ''m'' has the energy ½''mv''&lt;sup&gt;2&lt;/sup&gt;. A falling ball gains it by losing [[potential energy]], and [[friction]] turns it into [[heat]].

[[Category:Physics]]
[[Category:Energy]]</text>
    </revision>
  </page>
  <page>
    <title>Potential energy</title>
    <ns>0</ns>
    <id>12</id>
    <revision>
      <id>1012</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="330" xml:space="preserve">'''Potential energy''' is [[energy]] stored by the position or shape of an object. A [[rock]] on a cliff has potential energy because of [[gravity]], and a squeezed [[Spring (device)|spring]] has elastic potential energy. It can change into [[kinetic energy]] when the object is released.

[[Category:Physics]]
[[Category:Energy]]</text>
    </revision>
  </page>
  <page>
    <title>Force</title>
    <ns>0</ns>
    <id>13</id>
    <revision>
      <id>1013</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="440" xml:space="preserve">A '''force''' is a push or a pull. An unbalanced force changes the speed or direction of an object, and has less effect on a larger [[mass]]. [[Gravity]], [[friction]] and the pull between [[magnet]]s are forces, and all are measured in newtons.

== Working with forces ==
The stretch of a [[Spring (device)|spring]] can measure a force. A [[simple machine]] such as a [[lever]] can enlarge one.

[[Category:Physics]]
[[Category:Mechanics]]</text>
    </revision>
  </page>
  <page>
    <title>Gravity</title>
    <ns>0</ns>
    <id>14</id>
    <revision>
      <id>1014</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="450" xml:space="preserve">'''Gravity''' is the [[force]] by which objects with [[mass]] attract one another. It weakens with distance. Gravity makes things fall, holds the [[planet]]s in [[orbit]] around the [[Sun]] and causes the [[tide]]s.

== Strength ==
Near the ground on [[Earth]], a freely falling object speeds up at about 9.8&amp;nbsp;m/s&lt;sup&gt;2&lt;/sup&gt;. Surface gravity is weaker on [[Mars]] and on [[Mercury (planet)|Mercury]].

[[Category:Physics]]
[[Category:Astronomy]]</text>
    </revision>
  </page>
  <page>
    <title>Friction</title>
    <ns>0</ns>
    <id>15</id>
    <revision>
      <id>1015</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="368" xml:space="preserve">'''Friction''' is a [[force]] that resists sliding between surfaces that touch. It changes [[kinetic energy]] into [[heat]]. Rough surfaces usually have more friction than smooth ones.

== Reducing friction ==
Oil helps the hinge of a [[door]] to turn. Every real [[simple machine]] wastes some [[energy]] through friction.

[[Category:Physics]]
[[Category:Mechanics]]</text>
    </revision>
  </page>
  <page>
    <title>Mass</title>
    <ns>0</ns>
    <id>16</id>
    <revision>
      <id>1016</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="263" xml:space="preserve">'''Mass''' is the amount of matter in an object. It is measured in kilograms, often with a balance. Unlike weight, which is the [[force]] of [[gravity]] on an object, mass is the same on the [[Moon]] as on [[Earth]].

[[Category:Physics]]
[[Category:Measurement]]</text>
    </revision>
  </page>
  <page>
    <title>Spring (device)</title>
    <ns>0</ns>
    <id>17</id>
    <revision>
      <id>1017</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="570" xml:space="preserve">{{about|the elastic object|the time of year|Spring (season)}}
{{Infobox device
| name = Spring
| material = [[Steel]]
| stores = [[Potential energy]]
}}
A '''spring''' is an elastic object that returns to its shape after being stretched or squeezed. Most springs are coils of [[steel]] wire that store [[potential energy]]. By Hooke's law, the stretch of a spring is proportional to the [[force]] on it, up to a limit.

== Uses ==
Springs drive wind-up clocks, pull [[door]]s shut and snap the [[lever]] of a clothespin closed.

[[Category:Mechanics]]
[[Category:Tools]]</text>
    </revision>
  </page>
  <page>
    <title>Simple machine</title>
    <ns>0</ns>
    <id>18</id>
    <revision>
      <id>1018</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="308" xml:space="preserve">A '''simple machine''' is a device that changes the size or direction of a [[force]]. The six classic kinds are the [[lever]], wheel and axle, pulley, inclined plane, wedge and screw. None of them creates [[energy]]: a smaller force must act over a longer distance.

[[Category:Mechanics]]
[[Category:Tools]]</text>
    </revision>
  </page>
  <page>
    <title>Lever</title>
    <ns>0</ns>
    <id>19</id>
    <revision>
      <id>1019</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="277" xml:space="preserve">A '''lever''' is a [[simple machine]] made of a stiff bar that turns on a fixed point called the fulcrum. A small [[force]] far from the fulcrum can lift a large [[mass]] close to it. Seesaws, crowbars and hinged [[door]]s are levers.

[[Category:Mechanics]]
[[Category:Tools]]</text>
    </revision>
  </page>
  <page>
    <title>Light</title>
    <ns>0</ns>
    <id>20</id>
    <revision>
      <id>1020</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="379" xml:space="preserve">'''Light''' is a form of [[energy]] that the eye can detect. It travels in straight lines, reflects from mirrors and bends when it passes at a slant from [[air]] into [[water]]. Unlike [[sound]], it can cross empty space.

== Sources ==
The [[Sun]] and other [[star]]s make their own light, but the [[Moon]] and [[Venus]] only reflect it.

[[Category:Physics]]
[[Category:Waves]]</text>
    </revision>
  </page>
  <page>
    <title>Sound</title>
    <ns>0</ns>
    <id>21</id>
    <revision>
      <id>1021</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="394" xml:space="preserve">'''Sound''' is a vibration that travels as a wave through a [[solid]], [[liquid]] or [[gas]]. Faster vibrations give a higher pitch, and their frequency is measured in hertz. Sound cannot cross a vacuum, and it is much slower than [[light]].

== Speed ==
Sound covers about {{convert|343|m|ft}} each second in mild [[air]] and moves faster in [[steel]].

[[Category:Physics]]
[[Category:Waves]]</text>
    </revision>
  </page>
  <page>
    <title>Heat</title>
    <ns>0</ns>
    <id>22</id>
    <revision>
      <id>1022</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="394" xml:space="preserve">'''Heat''' is [[energy]] that passes from a place of higher [[temperature]] to one of lower temperature. It moves by conduction, convection and radiation. [[Metal]]s carry heat well, while an [[insulator]] slows it down.

== Moving heat ==
A [[refrigerator]] uses energy to move heat from a cold place to a warm one. A [[thermometer]] shows the result.

[[Category:Physics]]
[[Category:Energy]]</text>
    </revision>
  </page>
  <page>
    <title>Temperature</title>
    <ns>0</ns>
    <id>23</id>
    <revision>
      <id>1023</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="376" xml:space="preserve">'''Temperature''' is a measure of how hot or cold something is. It reflects the average [[kinetic energy]] of the [[atom]]s or [[molecule]]s in a substance and is read with a [[thermometer]]. The lowest limit of temperature is called absolute zero.

== Examples ==
The inside of a [[refrigerator]] is kept near {{convert|4|C|F}}.

[[Category:Physics]]
[[Category:Measurement]]</text>
    </revision>
  </page>
  <page>
    <title>Thermometer</title>
    <ns>0</ns>
    <id>24</id>
    <revision>
      <id>1024</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="379" xml:space="preserve">{{Infobox device
| name = Thermometer
| measures = [[Temperature]]
| filling = Alcohol or [[Mercury (element)|mercury]]
}}
A '''thermometer''' is an instrument that measures [[temperature]]. In a glass thermometer, a [[liquid]] such as alcohol or [[Mercury (element)|mercury]] expands and climbs a narrow tube as it takes in [[heat]].

[[Category:Measurement]]
[[Category:Tools]]</text>
    </revision>
  </page>
  <page>
    <title>Door</title>
    <ns>0</ns>
    <id>25</id>
    <revision>
      <id>1025</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="406" xml:space="preserve">A '''door''' is a movable panel that opens and closes an entrance. Doors are made of wood, glass or [[steel]], and a hinged door works as a [[lever]]. [[Magnet]]s cling to a steel door, such as that of a [[refrigerator]], because steel is mostly [[iron]].

== Parts ==
A [[Spring (device)|spring]] pushes the latch into place, and [[friction]] keeps a doorstop from sliding.

[[Category:Household objects]]</text>
    </revision>
  </page>
  <page>
    <title>Refrigerator</title>
    <ns>0</ns>
    <id>26</id>
    <revision>
      <id>1026</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="528" xml:space="preserve">{{Infobox device
| name = Refrigerator
| casing = [[Steel]]
| power = [[Electric current]]
}}
A '''refrigerator''' is an appliance that keeps food cold by moving [[heat]] from its inside to the room. The low [[temperature]] slows the growth of [[bacteria]] and [[fungi]]. Its [[door]] is usually covered in [[steel]], so [[magnet]]s stick to it.

== How it works ==
A fluid takes in heat by [[evaporation]] and gives it off by [[condensation]]. A strip-shaped [[magnet]] holds the door seal shut.

[[Category:Household objects]]</text>
    </revision>
  </page>
  <page>
    <title>Atom</title>
    <ns>0</ns>
    <id>27</id>
    <revision>
      <id>1027</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="308" xml:space="preserve">An '''atom''' is the smallest unit of a [[chemical element]]. It has a [[Atomic nucleus|nucleus]] of [[proton]]s and usually neutrons, surrounded by [[electron]]s. Atoms join to form [[molecule]]s, and an atom that has gained or lost electrons is called an ion.

[[Category:Chemistry]]
[[Category:Particles]]</text>
    </revision>
  </page>
  <page>
    <title>Atomic nucleus</title>
    <ns>0</ns>
    <id>28</id>
    <revision>
      <id>1028</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="304" xml:space="preserve">{{distinguish|Cell nucleus}}
The '''atomic nucleus''' is the tiny, dense center of an [[atom]]. It is made of [[proton]]s and neutrons and holds nearly all of the atom's [[mass]]. The splitting of a heavy nucleus is called fission, and it releases [[energy]].

[[Category:Particles]]
[[Category:Physics]]</text>
    </revision>
  </page>
  <page>
    <title>Electron</title>
    <ns>0</ns>
    <id>29</id>
    <revision>
      <id>1029</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="275" xml:space="preserve">An '''electron''' is a particle with a negative electric charge. Electrons surround the [[Atomic nucleus|nucleus]] of an [[atom]] and have far less [[mass]] than [[proton]]s. Their flow along a wire is an [[electric current]].

[[Category:Particles]]
[[Category:Electricity]]</text>
    </revision>
  </page>
  <page>
    <title>Proton</title>
    <ns>0</ns>
    <id>30</id>
    <revision>
      <id>1030</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="279" xml:space="preserve">A '''proton''' is a positively charged particle in the [[Atomic nucleus|nucleus]] of an [[atom]]. The number of protons, called the atomic number, decides which [[chemical element]] the atom is. An atom of [[hydrogen]] has one proton and one [[electron]].

[[Category:Particles]]</text>
    </revision>
  </page>
  <page>
    <title>Chemical element</title>
    <ns>0</ns>
    <id>31</id>
    <revision>
      <id>1031</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="453" xml:space="preserve">A '''chemical element''' is a pure substance whose [[atom]]s all have the same number of [[proton]]s in the [[Atomic nucleus|nucleus]]. No [[chemical reaction]] can break it into simpler substances. Most elements are [[metal]]s.

== Examples ==
{| class="wikitable"
! Element !! Symbol !! State in a room
|-
| [[Iron]] || Fe || [[Solid]]
|-
| [[Mercury (element)|Mercury]] || Hg || [[Liquid]]
|-
| [[Nitrogen]] || N || [[Gas]]
|}

[[Category:Chemistry]]</text>
    </revision>
  </page>
  <page>
    <title>Molecule</title>
    <ns>0</ns>
    <id>32</id>
    <revision>
      <id>1032</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="269" xml:space="preserve">A '''molecule''' is a group of two or more [[atom]]s held together by chemical bonds. A molecule of [[water]] has two atoms of [[hydrogen]] and one of [[oxygen]]. Some molecules, such as [[DNA]], contain millions of atoms.

[[Category:Chemistry]]
[[Category:Particles]]</text>
    </revision>
  </page>
  <page>
    <title>Metal</title>
    <ns>0</ns>
    <id>33</id>
    <revision>
      <id>1033</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="443" xml:space="preserve">A '''metal''' is a shiny material that is a good [[Electrical conductor|conductor]] of [[electricity]] and [[heat]]. Most metals are malleable, which means that they can be hammered into sheets. Nearly all are [[solid]] at room temperature, but [[Mercury (element)|mercury]] is a [[liquid]].

== Behavior ==
[[Magnet]]s attract [[iron]] but not [[copper]]. Paint protects [[steel]] from [[rust]].

[[Category:Chemistry]]
[[Category:Materials]]</text>
    </revision>
  </page>
  <page>
    <title>Iron</title>
    <ns>0</ns>
    <id>34</id>
    <revision>
      <id>1034</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="521" xml:space="preserve">{{Infobox element
| name = Iron
| symbol = Fe
| number = 26
| type = [[Metal]]
| state = [[Solid]]
}}
'''Iron''' is a gray [[metal]] and a [[chemical element]] with the symbol Fe. It is strongly attracted by [[magnet]]s and is the main ingredient of [[steel]]. In damp [[air]] it slowly turns to [[rust]].

== In nature ==
Iron makes up most of the cores of [[Earth]] and [[Mercury (planet)|Mercury]]. It also helps [[blood]] to carry [[oxygen]].

[[Category:Chemical elements]]
[[Category:Metals]]
[[Category:Magnetism]]</text>
    </revision>
  </page>
  <page>
    <title>Steel</title>
    <ns>0</ns>
    <id>35</id>
    <revision>
      <id>1035</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="430" xml:space="preserve">{{Infobox material
| name = Steel
| base = [[Iron]]
| type = [[Metal|Alloy]]
}}
'''Steel''' is an alloy of [[iron]] with a little carbon. Ordinary steel is strong and is attracted by a [[magnet]]. Stainless steel also contains chromium, which helps it to resist [[rust]].

== Uses ==
Steel is made into bridges, [[Spring (device)|springs]], [[door]]s and the cases of [[refrigerator]]s.

[[Category:Metals]]
[[Category:Materials]]</text>
    </revision>
  </page>
  <page>
    <title>Copper</title>
    <ns>0</ns>
    <id>36</id>
    <revision>
      <id>1036</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="407" xml:space="preserve">{{Infobox element
| name = Copper
| symbol = Cu
| number = 29
| type = [[Metal]]
| state = [[Solid]]
}}
'''Copper''' is a reddish [[metal]] and a [[chemical element]] with the symbol Cu. It is an excellent [[Electrical conductor|conductor]], so it is used for the wires of [[electric circuit]]s and [[electromagnet]]s. Mixing copper with tin gives bronze.

[[Category:Chemical elements]]
[[Category:Metals]]</text>
    </revision>
  </page>
  <page>
    <title>Mercury (element)</title>
    <ns>0</ns>
    <id>37</id>
    <revision>
      <id>1037</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="608" xml:space="preserve">{{about|the metal|the planet|Mercury (planet)}}
{{Infobox element
| name = Mercury
| symbol = Hg
| number = 80
| type = [[Metal]]
| state = [[Liquid]]
}}
'''Mercury''', also called '''quicksilver''', is a [[chemical element]] with the symbol Hg. It is a silvery, poisonous [[metal]] that is [[liquid]] at room [[temperature]]. It was once common in [[thermometer]]s.&lt;ref&gt;Mercury freezes at about {{convert|-39|C|F}}.&lt;/ref&gt;

== Pollution ==
Burning coal, a [[fossil fuel]], releases mercury that can build up along a [[food chain]].

== Notes ==
{{reflist}}

[[Category:Chemical elements]]
[[Category:Metals]]</text>
    </revision>
  </page>
  <page>
    <title>Oxygen</title>
    <ns>0</ns>
    <id>38</id>
    <revision>
      <id>1038</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="524" xml:space="preserve">{{Infobox element
| name = Oxygen
| symbol = O
| number = 8
| state = [[Gas]]
}}
'''Oxygen''' is a [[chemical element]] that makes up about 21 percent of the [[atmosphere]] as the [[gas]] O&lt;sub&gt;2&lt;/sub&gt;. [[Plant]]s release it in [[photosynthesis]], and [[animal]]s need it to get [[energy]] from food. Burning and the forming of [[rust]] both use oxygen.

== In the body ==
Oxygen passes from the [[lung]]s into the [[blood]], which takes it to the [[Cell (biology)|cells]].

[[Category:Chemical elements]]
[[Category:Gases]]</text>
    </revision>
  </page>
  <page>
    <title>Hydrogen</title>
    <ns>0</ns>
    <id>39</id>
    <revision>
      <id>1039</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="400" xml:space="preserve">{{Infobox element
| name = Hydrogen
| symbol = H
| number = 1
| state = [[Gas]]
}}
'''Hydrogen''' is the lightest [[chemical element]] and the most common in the universe. The [[Atomic nucleus|nucleus]] of its usual form is a single [[proton]]. It is the main ingredient of [[star]]s and of [[Jupiter]], and it burns in [[oxygen]] to make [[water]].

[[Category:Chemical elements]]
[[Category:Gases]]</text>
    </revision>
  </page>
  <page>
    <title>Carbon dioxide</title>
    <ns>0</ns>
    <id>40</id>
    <revision>
      <id>1040</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="501" xml:space="preserve">{{Infobox chemical
| name = Carbon dioxide
| formula = {{chem|C|O|2}}
| state = [[Gas]]
| contains = Carbon, [[oxygen]]
}}
'''Carbon dioxide''' (CO&lt;sub&gt;2&lt;/sub&gt;) is a colorless [[gas]] that traps [[heat]] in the [[atmosphere]]. [[Animal]]s breathe it out, burning [[fossil fuel]]s releases it, and [[plant]]s use it in [[photosynthesis]]. Its [[solid]] form is called dry ice.

== On other planets ==
It is the main gas around [[Venus]] and [[Mars]].

[[Category:Chemical compounds]]
[[Category:Gases]]</text>
    </revision>
  </page>
  <page>
    <title>Nitrogen</title>
    <ns>0</ns>
    <id>41</id>
    <revision>
      <id>1041</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="400" xml:space="preserve">{{Infobox element
| name = Nitrogen
| symbol = N
| number = 7
| state = [[Gas]]
}}
'''Nitrogen''' is a [[chemical element]] that makes up about 78 percent of the [[atmosphere]]. Living things need it to build proteins and [[DNA]]. [[Bacteria]] in the [[soil]] and in the [[root]]s of beans change nitrogen [[gas]] into forms that [[plant]]s can use.

[[Category:Chemical elements]]
[[Category:Gases]]</text>
    </revision>
  </page>
  <page>
    <title>Water</title>
    <ns>0</ns>
    <id>42</id>
    <revision>
      <id>1042</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="635" xml:space="preserve">{{Infobox chemical
| name = Water
| formula = {{chem|H|2|O}}
| contains = [[Hydrogen]], [[oxygen]]
| state = [[Liquid]]
}}
'''Water''' ({{chem|H|2|O}}) is a compound of [[hydrogen]] and [[oxygen]] that every living [[Cell (biology)|cell]] needs. At sea level it freezes at {{convert|0|C|F}} and boils at {{convert|100|C|F}}.&lt;ref&gt;Water boils at a lower temperature on high mountains.&lt;/ref&gt; Its [[solid]] form, ice, is less dense than the [[liquid]] and floats.

== On Earth ==
The [[water cycle]] moves water among the [[ocean]]s, the [[cloud]]s and the land.

== Notes ==
{{reflist}}

[[Category:Chemical compounds]]
[[Category:Water]]</text>
    </revision>
  </page>
  <page>
    <title>Solid</title>
    <ns>0</ns>
    <id>43</id>
    <revision>
      <id>1043</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="267" xml:space="preserve">A '''solid''' is matter with a fixed shape and a fixed volume. Its [[atom]]s or [[molecule]]s vibrate in place. With enough [[heat]] most solids melt into a [[liquid]], but some turn straight into a [[gas]], a change called sublimation.

[[Category:States of matter]]</text>
    </revision>
  </page>
  <page>
    <title>Liquid</title>
    <ns>0</ns>
    <id>44</id>
    <revision>
      <id>1044</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="358" xml:space="preserve">A '''liquid''' is matter that has a fixed volume but takes the shape of its container. [[Water]] and [[Mercury (element)|mercury]] are liquids at room [[temperature]]. A liquid's resistance to flowing is called its viscosity.

== Changes ==
Freezing turns a liquid into a [[solid]], and [[evaporation]] turns it into a [[gas]].

[[Category:States of matter]]</text>
    </revision>
  </page>
  <page>
    <title>Gas</title>
    <ns>0</ns>
    <id>45</id>
    <revision>
      <id>1045</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="316" xml:space="preserve">A '''gas''' is matter with no fixed shape or volume. Its [[molecule]]s are far apart and spread out to fill any container. [[Air]] is a mixture of gases, mainly [[nitrogen]] and [[oxygen]].

== Changes ==
Cooling can turn a gas into a [[liquid]] by [[condensation]].

[[Category:States of matter]]
[[Category:Gases]]</text>
    </revision>
  </page>
  <page>
    <title>Chemical reaction</title>
    <ns>0</ns>
    <id>46</id>
    <revision>
      <id>1046</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="390" xml:space="preserve">A '''chemical reaction''' is a change in which [[atom]]s are rearranged to make new substances. Burning, [[photosynthesis]] and the forming of [[rust]] are examples, and in each the total [[mass]] stays the same. A catalyst speeds up a reaction without being used up.

== Uses ==
The reaction inside a [[Electrochemical cell|cell]] pushes [[electron]]s along a wire.

[[Category:Chemistry]]</text>
    </revision>
  </page>
  <page>
    <title>Rust</title>
    <ns>0</ns>
    <id>47</id>
    <revision>
      <id>1047</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="247" xml:space="preserve">'''Rust''' is a flaky, reddish-brown iron oxide. It forms in a slow [[chemical reaction]] of [[iron]] with [[oxygen]] and [[water]]. Coating [[steel]] with zinc, a process called galvanizing, protects it from rust.

[[Category:Chemical compounds]]</text>
    </revision>
  </page>
  <page>
    <title>Earth</title>
    <ns>0</ns>
    <id>48</id>
    <revision>
      <id>1048</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="571" xml:space="preserve">{{Infobox planet
| name = Earth
| orbits = [[Sun]]
| satellite = [[Moon]]
| neighbors = [[Venus]], [[Mars]]
}}
'''Earth''' is the third [[planet]] from the [[Sun]] and the only one known to have life. It spins once a day and completes an [[orbit]] once a year, and the tilt of its axis causes the [[season]]s. [[Ocean]]s cover about 71 percent of its surface.

== Layers ==
A crust of [[rock]] lies over the mantle and a core rich in [[iron]]. [[Plate tectonics]] reshapes the crust with [[earthquake]]s and [[volcano]]es.

[[Category:Planets]]
[[Category:Earth science]]</text>
    </revision>
  </page>
  <page>
    <title>Atmosphere</title>
    <ns>0</ns>
    <id>49</id>
    <revision>
      <id>1049</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="426" xml:space="preserve">An '''atmosphere''' is a layer of [[gas]] held around a [[planet]] by [[gravity]]. That of [[Earth]], called air, is mostly [[nitrogen]] and [[oxygen]]. Nearly all [[cloud]]s and [[precipitation]] form in its lowest layer, the troposphere.

== Other worlds ==
[[Venus]] has a thick atmosphere and [[Jupiter]] a very deep one, while [[Mercury (planet)|Mercury]] has almost none.

[[Category:Earth science]]
[[Category:Weather]]</text>
    </revision>
  </page>
  <page>
    <title>Water cycle</title>
    <ns>0</ns>
    <id>50</id>
    <revision>
      <id>1050</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="491" xml:space="preserve">[[File:Water cycle.png|thumb|upright=1.2|Water rises from the [[ocean]] and falls as [[rain]].]]
The '''water cycle''' is the continuous movement of [[water]] between the [[ocean]]s, the [[atmosphere]] and the land. Its main steps are [[evaporation]], [[condensation]] and [[precipitation]]. It is driven by [[energy]] from the [[Sun]] and by [[gravity]].

== On land ==
[[Rain]] soaks into the [[soil]] or runs downhill and causes [[erosion]].

[[Category:Water]]
[[Category:Earth science]]</text>
    </revision>
  </page>
  <page>
    <title>Evaporation</title>
    <ns>0</ns>
    <id>51</id>
    <revision>
      <id>1051</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="301" xml:space="preserve">'''Evaporation''' is the change of a [[liquid]] into a [[gas]] at its surface. It is faster in [[wind]] and at a high [[temperature]], and it cools whatever is left behind. In the [[water cycle]] it moves [[water]] from the [[ocean]] into the [[air]].

[[Category:Water]]
[[Category:States of matter]]</text>
    </revision>
  </page>
  <page>
    <title>Condensation</title>
    <ns>0</ns>
    <id>52</id>
    <revision>
      <id>1052</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="300" xml:space="preserve">'''Condensation''' is the change of a [[gas]] into a [[liquid]], the reverse of [[evaporation]]. In the [[water cycle]] it forms [[cloud]]s, fog and dew. The [[temperature]] at which cooling [[air]] begins to give up its water vapor is the dew point.

[[Category:Water]]
[[Category:States of matter]]</text>
    </revision>
  </page>
  <page>
    <title>Cloud</title>
    <ns>0</ns>
    <id>53</id>
    <revision>
      <id>1053</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="344" xml:space="preserve">A '''cloud''' is a mass of tiny [[water]] droplets or ice crystals floating in the [[atmosphere]]. Clouds form by [[condensation]] as moist air rises and cools, and they are the source of [[precipitation]]. Cirrus clouds are high and wispy, cumulus clouds are puffy, and stratus clouds are low and flat.

[[Category:Weather]]
[[Category:Water]]</text>
    </revision>
  </page>
  <page>
    <title>Precipitation</title>
    <ns>0</ns>
    <id>54</id>
    <revision>
      <id>1054</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="307" xml:space="preserve">'''Precipitation''' is [[water]] that falls from [[cloud]]s as rain, snow, sleet or hail. It is the step of the [[water cycle]] that returns water to the ground.

== Seasons ==
Snow that falls in winter often melts in [[Spring (season)|spring]] and fills the rivers.

[[Category:Weather]]
[[Category:Water]]</text>
    </revision>
  </page>
  <page>
    <title>Wind</title>
    <ns>0</ns>
    <id>55</id>
    <revision>
      <id>1055</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="303" xml:space="preserve">'''Wind''' is [[air]] moving from an area of high pressure toward one of low pressure. It arises because the [[Sun]] heats [[Earth]] unevenly. Its speed is measured with an anemometer.

== Effects ==
Wind moves [[cloud]]s, scatters [[seed]]s and causes [[erosion]] of dry [[soil]].

[[Category:Weather]]</text>
    </revision>
  </page>
  <page>
    <title>Ocean</title>
    <ns>0</ns>
    <id>56</id>
    <revision>
      <id>1056</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="355" xml:space="preserve">An '''ocean''' is a vast body of salt [[water]]. The oceans hold about 97 percent of the water on [[Earth]], and the Pacific is the largest. They are kept moving by [[wind]] and [[tide]]s.

== The sea floor ==
The floor is [[igneous rock]] under a blanket of mud. An [[earthquake]] there can start a tsunami.

[[Category:Water]]
[[Category:Earth science]]</text>
    </revision>
  </page>
  <page>
    <title>Rock</title>
    <ns>0</ns>
    <id>57</id>
    <revision>
      <id>1057</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="376" xml:space="preserve">A '''rock''' is a natural [[solid]] usually made of one or more minerals. The three main kinds are [[igneous rock]], [[sedimentary rock]] and metamorphic rock. Metamorphic rock, such as marble, is older rock changed by [[heat]] and pressure.

== The rock cycle ==
Weathering, [[erosion]] and [[plate tectonics]] slowly turn one kind of rock into another.

[[Category:Geology]]</text>
    </revision>
  </page>
  <page>
    <title>Igneous rock</title>
    <ns>0</ns>
    <id>58</id>
    <revision>
      <id>1058</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="364" xml:space="preserve">{{Infobox rock
| name = Igneous rock
| source = [[Volcano|Magma or lava]]
| class = [[Rock]]
}}
'''Igneous rock''' is [[rock]] formed when magma or lava cools and hardens. Granite cools slowly underground and has large crystals, while basalt cools quickly after leaving a [[volcano]]. Unlike [[sedimentary rock]], it seldom holds [[fossil]]s.

[[Category:Geology]]</text>
    </revision>
  </page>
  <page>
    <title>Sedimentary rock</title>
    <ns>0</ns>
    <id>59</id>
    <revision>
      <id>1059</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="295" xml:space="preserve">'''Sedimentary rock''' is [[rock]] formed from layers of sand, mud or shells that were pressed and cemented together. Much of this material comes from [[erosion]] and settles in the [[ocean]]. Sandstone, shale and limestone are examples, and they often contain [[fossil]]s.

[[Category:Geology]]</text>
    </revision>
  </page>
  <page>
    <title>Erosion</title>
    <ns>0</ns>
    <id>60</id>
    <revision>
      <id>1060</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="244" xml:space="preserve">'''Erosion''' is the carrying away of [[soil]] and broken [[rock]] by [[water]], [[wind]], ice or [[gravity]]. It carves valleys and supplies the material for [[sedimentary rock]]. The [[root]]s of [[plant]]s slow it down.

[[Category:Geology]]</text>
    </revision>
  </page>
  <page>
    <title>Soil</title>
    <ns>0</ns>
    <id>61</id>
    <revision>
      <id>1061</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="405" xml:space="preserve">'''Soil''' is the loose mixture of weathered [[rock]], decayed matter, [[water]] and [[air]] in which [[plant]]s grow. Its dark, decayed part is called humus and is made with the help of [[bacteria]] and [[fungi]].

== Life in soil ==
Soil is an [[ecosystem]] full of [[root]]s, worms and [[insect]]s, which grow active as it warms in [[Spring (season)|spring]].

[[Category:Geology]]
[[Category:Ecology]]</text>
    </revision>
  </page>
  <page>
    <title>Volcano</title>
    <ns>0</ns>
    <id>62</id>
    <revision>
      <id>1062</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="306" xml:space="preserve">A '''volcano''' is an opening in the crust through which lava, ash and [[gas]] escape. The lava cools into [[igneous rock]]. Most volcanoes lie near the edges of [[Plate tectonics|tectonic plates]], and small [[earthquake]]s often come before an eruption.

[[Category:Geology]]
[[Category:Natural hazards]]</text>
    </revision>
  </page>
  <page>
    <title>Earthquake</title>
    <ns>0</ns>
    <id>63</id>
    <revision>
      <id>1063</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="315" xml:space="preserve">An '''earthquake''' is a shaking of the ground caused by [[rock]] suddenly slipping along a fault. Most happen where [[Plate tectonics|tectonic plates]] meet, often near [[volcano]]es. The point on the surface directly above the start of the slip is the epicenter.

[[Category:Geology]]
[[Category:Natural hazards]]</text>
    </revision>
  </page>
  <page>
    <title>Plate tectonics</title>
    <ns>0</ns>
    <id>64</id>
    <revision>
      <id>1064</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="377" xml:space="preserve">'''Plate tectonics''' is the theory that the outer shell of [[Earth]] is broken into slowly moving plates. Their motion builds mountains and causes [[earthquake]]s and [[volcano]]es. The continents were once joined in one landmass called Pangaea.

== Evidence ==
Matching [[fossil]]s are found on opposite sides of an [[ocean]].

[[Category:Geology]]
[[Category:Earth science]]</text>
    </revision>
  </page>
  <page>
    <title>Fossil</title>
    <ns>0</ns>
    <id>65</id>
    <revision>
      <id>1065</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="344" xml:space="preserve">A '''fossil''' is the preserved remains or trace of an [[animal]], [[plant]] or other living thing from long ago. Most are found in [[sedimentary rock]]. A scientist who studies fossils is a paleontologist.

== Amber ==
Hardened tree resin can preserve whole [[insect]]s and the feathers of [[bird]]s.

[[Category:Geology]]
[[Category:Biology]]</text>
    </revision>
  </page>
  <page>
    <title>Fossil fuel</title>
    <ns>0</ns>
    <id>66</id>
    <revision>
      <id>1066</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="265" xml:space="preserve">A '''fossil fuel''' is a fuel formed over millions of years from buried [[plant]]s and plankton. Coal, oil and natural gas are fossil fuels, and all are nonrenewable. Burning them releases [[energy]] and [[carbon dioxide]].

[[Category:Energy]]
[[Category:Geology]]</text>
    </revision>
  </page>
  <page>
    <title>Season</title>
    <ns>0</ns>
    <id>67</id>
    <revision>
      <id>1067</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="301" xml:space="preserve">A '''season''' is a part of the year with its own weather and length of day. Many places have four: [[Spring (season)|spring]], summer, autumn and winter. Seasons occur because the axis of [[Earth]] stays tilted during its [[orbit]] around the [[Sun]].

[[Category:Seasons]]
[[Category:Earth science]]</text>
    </revision>
  </page>
  <page>
    <title>Spring (season)</title>
    <ns>0</ns>
    <id>68</id>
    <revision>
      <id>1068</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="352" xml:space="preserve">{{about|the time of year|the coil|Spring (device)}}
{{Infobox season
| name = Spring
| type = [[Season]]
| follows = Winter
}}
'''Spring''' is the [[season]] between winter and summer. The days lengthen, [[seed]]s sprout, [[flower]]s open and many [[bird]]s build nests. Day and night are about equally long at the spring equinox.

[[Category:Seasons]]</text>
    </revision>
  </page>
  <page>
    <title>Sun</title>
    <ns>0</ns>
    <id>69</id>
    <revision>
      <id>1069</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="571" xml:space="preserve">{{Infobox star
| name = Sun
| type = [[Star]]
| made_of = [[Hydrogen]], helium
| system = [[Solar System]]
}}
The '''Sun''' is the [[star]] at the center of the [[Solar System]]. It gives off [[light]] and [[heat]] by fusing [[hydrogen]] into helium. Its light takes about eight minutes to reach [[Earth]].&lt;ref&gt;The distance is about 1.5 × 10&lt;sup&gt;8&lt;/sup&gt; km.&lt;/ref&gt;

== Influence ==
The Sun powers [[photosynthesis]] and the [[water cycle]]. Its nearest [[planet]] is [[Mercury (planet)|Mercury]].

== Notes ==
{{reflist}}

[[Category:Astronomy]]
[[Category:Solar System]]</text>
    </revision>
  </page>
  <page>
    <title>Moon</title>
    <ns>0</ns>
    <id>70</id>
    <revision>
      <id>1070</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="452" xml:space="preserve">{{Infobox planet
| name = Moon
| orbits = [[Earth]]
| made_of = [[Rock]]
}}
The '''Moon''' is the natural satellite of [[Earth]]. It shines by reflecting [[light]] from the [[Sun]] and shows phases as it moves along its [[orbit]]. Its [[gravity]] is the main cause of the [[tide]]s.

== Surface ==
Like [[Mercury (planet)|Mercury]], the Moon is covered in craters. Its dark plains are [[igneous rock]].

[[Category:Astronomy]]
[[Category:Solar System]]</text>
    </revision>
  </page>
  <page>
    <title>Star</title>
    <ns>0</ns>
    <id>71</id>
    <revision>
      <id>1071</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="273" xml:space="preserve">A '''star''' is a huge ball of hot, glowing [[gas]], mostly [[hydrogen]], held together by [[gravity]]. The [[Sun]] is the star nearest to [[Earth]]. Color shows a star's surface [[temperature]]: blue stars are the hottest and red stars the coolest.

[[Category:Astronomy]]</text>
    </revision>
  </page>
  <page>
    <title>Planet</title>
    <ns>0</ns>
    <id>72</id>
    <revision>
      <id>1072</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="275" xml:space="preserve">A '''planet''' is a large, round body in [[orbit]] around a [[star]]. The [[Solar System]] has eight. [[Mercury (planet)|Mercury]], [[Venus]], [[Earth]] and [[Mars]] are rocky, while [[Jupiter]] and the three beyond it are giants.

[[Category:Astronomy]]
[[Category:Planets]]</text>
    </revision>
  </page>
  <page>
    <title>Solar System</title>
    <ns>0</ns>
    <id>73</id>
    <revision>
      <id>1073</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="336" xml:space="preserve">The '''Solar System''' is the [[Sun]] and everything that its [[gravity]] holds in [[orbit]]. It includes eight [[planet]]s, from [[Mercury (planet)|Mercury]] out to Neptune. Most asteroids lie in a belt between [[Mars]] and [[Jupiter]].

== See also ==
* [[List of planets]]
* [[Moon]]

[[Category:Astronomy]]
[[Category:Solar System]]</text>
    </revision>
  </page>
  <page>
    <title>Mercury (planet)</title>
    <ns>0</ns>
    <id>74</id>
    <revision>
      <id>1074</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="411" xml:space="preserve">{{about|the planet|the metal|Mercury (element)}}
{{Infobox planet
| name = Mercury
| orbits = [[Sun]]
| neighbor = [[Venus]]
| core = [[Iron]]
}}
'''Mercury''' is the smallest [[planet]] in the [[Solar System]] and the closest to the [[Sun]]. It completes an [[orbit]] in 88 Earth days. With almost no [[atmosphere]], it is scorching by day and freezing at night.

[[Category:Planets]]
[[Category:Solar System]]</text>
    </revision>
  </page>
  <page>
    <title>Venus</title>
    <ns>0</ns>
    <id>75</id>
    <revision>
      <id>1075</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="399" xml:space="preserve">{{Infobox planet
| name = Venus
| orbits = [[Sun]]
| neighbors = [[Mercury (planet)|Mercury]], [[Earth]]
}}
'''Venus''' is the second [[planet]] from the [[Sun]]. Its thick [[atmosphere]] of [[carbon dioxide]] makes it the hottest planet in the [[Solar System]], hotter even than [[Mercury (planet)|Mercury]]. Its [[cloud]]s are made of sulfuric acid.

[[Category:Planets]]
[[Category:Solar System]]</text>
    </revision>
  </page>
  <page>
    <title>Mars</title>
    <ns>0</ns>
    <id>76</id>
    <revision>
      <id>1076</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="445" xml:space="preserve">{{Infobox planet
| name = Mars
| orbits = [[Sun]]
| neighbors = [[Earth]], [[Jupiter]]
}}
'''Mars''' is the fourth [[planet]] from the [[Sun]]. It looks red because its dust contains iron oxide, much like [[rust]]. It has two small moons and the tallest [[volcano]] on any planet, Olympus Mons.

== Climate ==
Mars has [[season]]s, and each polar cap shrinks during its [[Spring (season)|spring]].

[[Category:Planets]]
[[Category:Solar System]]</text>
    </revision>
  </page>
  <page>
    <title>Jupiter</title>
    <ns>0</ns>
    <id>77</id>
    <revision>
      <id>1077</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="351" xml:space="preserve">{{Infobox planet
| name = Jupiter
| orbits = [[Sun]]
| made_of = [[Hydrogen]], helium
}}
'''Jupiter''' is the fifth [[planet]] from the [[Sun]] and the largest in the [[Solar System]]. It is made mostly of [[hydrogen]] and helium and has a strong [[magnetic field]]. Its Great Red Spot is a giant storm.

[[Category:Planets]]
[[Category:Solar System]]</text>
    </revision>
  </page>
  <page>
    <title>Orbit</title>
    <ns>0</ns>
    <id>78</id>
    <revision>
      <id>1078</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="252" xml:space="preserve">An '''orbit''' is the curved path of one body around another under the pull of [[gravity]]. The [[Moon]] orbits [[Earth]], and the [[planet]]s orbit the [[Sun]]. A closed orbit has the shape of an ellipse.

[[Category:Astronomy]]
[[Category:Mechanics]]</text>
    </revision>
  </page>
  <page>
    <title>Tide</title>
    <ns>0</ns>
    <id>79</id>
    <revision>
      <id>1079</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="286" xml:space="preserve">A '''tide''' is the regular rise and fall of the [[ocean]], caused by the [[gravity]] of the [[Moon]] and, to a lesser degree, the [[Sun]]. Most coasts have two high tides a day. The weakest tides, called neap tides, come at the quarter moons.

[[Category:Water]]
[[Category:Astronomy]]</text>
    </revision>
  </page>
  <page>
    <title>Cell (biology)</title>
    <ns>0</ns>
    <id>80</id>
    <revision>
      <id>1080</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="582" xml:space="preserve">{{about|the unit of life|the source of current|Electrochemical cell}}
{{Infobox biology
| name = Cell
| parts = [[Cell nucleus|Nucleus]], membrane, cytoplasm
| instructions = [[DNA]]
}}
A '''cell''' is the smallest unit of life. [[Bacteria]] are single cells, while [[plant]]s and [[animal]]s are built of many. Every cell has a membrane, and most plant and animal cells keep their [[DNA]] in a [[Cell nucleus|nucleus]].

== Parts ==
Mitochondria release [[energy]] from food. The green cells of a [[leaf]] also have [[chloroplast]]s.

[[Category:Biology]]
[[Category:Cell biology]]</text>
    </revision>
  </page>
  <page>
    <title>Cell nucleus</title>
    <ns>0</ns>
    <id>81</id>
    <revision>
      <id>1081</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="320" xml:space="preserve">{{distinguish|Atomic nucleus}}
The '''cell nucleus''' is the part of a [[Cell (biology)|cell]] that holds most of its [[DNA]] and directs its activities. [[Plant]]s, [[animal]]s and [[fungi]] have nuclei, but [[bacteria]] do not. Living things whose cells have a nucleus are called eukaryotes.

[[Category:Cell biology]]</text>
    </revision>
  </page>
  <page>
    <title>DNA</title>
    <ns>0</ns>
    <id>82</id>
    <revision>
      <id>1082</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="333" xml:space="preserve">'''DNA''' is the [[molecule]] that carries inherited instructions from parents to offspring. It is shaped like a twisted ladder, called a double helix. In the [[Cell (biology)|cells]] of [[animal]]s and [[plant]]s, most of it is packed into chromosomes in the [[Cell nucleus|nucleus]].

[[Category:Cell biology]]
[[Category:Biology]]</text>
    </revision>
  </page>
  <page>
    <title>Chloroplast</title>
    <ns>0</ns>
    <id>83</id>
    <revision>
      <id>1083</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="310" xml:space="preserve">A '''chloroplast''' is the part of a [[plant]] [[Cell (biology)|cell]] in which [[photosynthesis]] happens. It contains chlorophyll, a green pigment that absorbs [[light]]. Chloroplasts lie outside the [[Cell nucleus|nucleus]] and are most numerous in [[leaves]].

[[Category:Cell biology]]
[[Category:Plants]]</text>
    </revision>
  </page>
  <page>
    <title>Photosynthesis</title>
    <ns>0</ns>
    <id>84</id>
    <revision>
      <id>1084</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="575" xml:space="preserve">{{Infobox process
| name = Photosynthesis
| site = [[Chloroplast]]
| inputs = [[Light]], [[water]], [[carbon dioxide]]
| outputs = Sugar, [[oxygen]]
}}
'''Photosynthesis''' is the process by which [[plant]]s use [[sunlight]] to make sugar from [[water]] and [[carbon dioxide]]. It takes place in [[chloroplast]]s and releases [[oxygen]]. Nearly every [[food chain]] depends on it.

== Equation ==
The overall [[chemical reaction]] is 6 CO&lt;sub&gt;2&lt;/sub&gt; + 6 {{chem|H|2|O}} → C&lt;sub&gt;6&lt;/sub&gt;H&lt;sub&gt;12&lt;/sub&gt;O&lt;sub&gt;6&lt;/sub&gt; + 6 O&lt;sub&gt;2&lt;/sub&gt;.

[[Category:Plants]]
[[Category:Biology]]</text>
    </revision>
  </page>
  <page>
    <title>Plant</title>
    <ns>0</ns>
    <id>85</id>
    <revision>
      <id>1085</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="512" xml:space="preserve">{{Infobox organism
| name = Plant
| unit = [[Cell (biology)|Cell]]
| food = [[Photosynthesis]]
}}
A '''plant''' is a living thing that typically makes its own food by [[photosynthesis]]. Most plants have [[root]]s, stems and [[leaves]], and many reproduce with [[flower]]s and [[seed]]s. Their [[Cell (biology)|cells]] have stiff walls of cellulose.

== Role ==
Plants are the main producers in land [[ecosystem]]s. Many grow fastest in [[Spring (season)|spring]].

[[Category:Plants]]
[[Category:Living things]]</text>
    </revision>
  </page>
  <page>
    <title>Leaf</title>
    <ns>0</ns>
    <id>86</id>
    <revision>
      <id>1086</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="251" xml:space="preserve">A '''leaf''' is the organ in which a [[plant]] carries out most of its [[photosynthesis]]. Its [[Cell (biology)|cells]] are packed with [[chloroplast]]s. Tiny pores called stomata let [[carbon dioxide]] in and [[water]] vapor out.

[[Category:Plants]]</text>
    </revision>
  </page>
  <page>
    <title>Root</title>
    <ns>0</ns>
    <id>87</id>
    <revision>
      <id>1087</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="260" xml:space="preserve">A '''root''' is the part of a [[plant]] that anchors it and takes in [[water]] and minerals from the [[soil]]. Tubes called xylem carry the water up to the [[leaves]]. The root is usually the first part to come out of a sprouting [[seed]].

[[Category:Plants]]</text>
    </revision>
  </page>
  <page>
    <title>Flower</title>
    <ns>0</ns>
    <id>88</id>
    <revision>
      <id>1088</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="299" xml:space="preserve">A '''flower''' is the part of a flowering [[plant]] that makes [[seed]]s. Its stamens produce pollen, which is carried to the pistil by [[insect]]s, [[bird]]s or the [[wind]].

== Timing ==
Many flowers open in [[Spring (season)|spring]], though some bloom in other [[season]]s.

[[Category:Plants]]</text>
    </revision>
  </page>
  <page>
    <title>Seed</title>
    <ns>0</ns>
    <id>89</id>
    <revision>
      <id>1089</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="252" xml:space="preserve">A '''seed''' is a tiny young [[plant]] with a store of food inside a protective coat. In flowering plants it develops after a [[flower]] is pollinated. Given [[water]], [[oxygen]] and warmth it sprouts, which is called germination.

[[Category:Plants]]</text>
    </revision>
  </page>
  <page>
    <title>Animal</title>
    <ns>0</ns>
    <id>90</id>
    <revision>
      <id>1090</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="428" xml:space="preserve">{{Infobox organism
| name = Animal
| unit = [[Cell (biology)|Cell]]
| groups = [[Mammal]]s, [[bird]]s, [[insect]]s and others
}}
An '''animal''' is a living thing of many [[Cell (biology)|cells]] that gets [[energy]] by eating other organisms. Animals with a backbone, such as [[mammal]]s and [[bird]]s, are vertebrates. Those without one, such as [[insect]]s, are invertebrates.

[[Category:Animals]]
[[Category:Living things]]</text>
    </revision>
  </page>
  <page>
    <title>Mammal</title>
    <ns>0</ns>
    <id>91</id>
    <revision>
      <id>1091</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="440" xml:space="preserve">{{Infobox organism
| name = Mammal
| kingdom = [[Animal]]
| breathing = [[Lung]]s
}}
A '''mammal''' is a warm-blooded [[animal]] that has hair and feeds its young on milk. All mammals, even whales, breathe [[air]] with [[lung]]s. Most bear live young, but the platypus lays eggs.

== Winter ==
Some mammals hibernate until [[Spring (season)|spring]], while their [[blood]] flows slowly and their [[temperature]] drops.

[[Category:Animals]]</text>
    </revision>
  </page>
  <page>
    <title>Bird</title>
    <ns>0</ns>
    <id>92</id>
    <revision>
      <id>1092</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="329" xml:space="preserve">{{Infobox organism
| name = Bird
| kingdom = [[Animal]]
| breathing = [[Lung]]s
}}
A '''bird''' is an [[animal]] with feathers, wings and a beak that lays hard-shelled eggs. Like [[mammal]]s, birds are warm-blooded and have [[lung]]s. Many eat [[seed]]s or [[insect]]s and migrate as the [[season]]s change.

[[Category:Animals]]</text>
    </revision>
  </page>
  <page>
    <title>Insect</title>
    <ns>0</ns>
    <id>93</id>
    <revision>
      <id>1093</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="229" xml:space="preserve">An '''insect''' is an [[animal]] with six legs and a hard outer skeleton. Its body has three parts: head, thorax and abdomen. Insects pollinate [[flower]]s and are food for [[bird]]s in many [[food chain]]s.

[[Category:Animals]]</text>
    </revision>
  </page>
  <page>
    <title>Bacteria</title>
    <ns>0</ns>
    <id>94</id>
    <revision>
      <id>1094</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="303" xml:space="preserve">'''Bacteria''' are tiny living things made of a single [[Cell (biology)|cell]] with no [[Cell nucleus|nucleus]]. Some cause diseases, which can often be treated with antibiotics. Many others break down dead matter and return [[nitrogen]] to the [[soil]].

[[Category:Living things]]
[[Category:Biology]]</text>
    </revision>
  </page>
  <page>
    <title>Fungus</title>
    <ns>0</ns>
    <id>95</id>
    <revision>
      <id>1095</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="336" xml:space="preserve">A '''fungus''' is a living thing, such as a mushroom, mold or yeast, that absorbs food from its surroundings. Its [[Cell (biology)|cells]] have walls of chitin and a [[Cell nucleus|nucleus]] but no [[chloroplast]]s. Fungi spread by spores and are important decomposers in [[ecosystem]]s.

[[Category:Living things]]
[[Category:Biology]]</text>
    </revision>
  </page>
  <page>
    <title>Food chain</title>
    <ns>0</ns>
    <id>96</id>
    <revision>
      <id>1096</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="411" xml:space="preserve">A '''food chain''' shows how [[energy]] passes from one living thing to the next in an [[ecosystem]]. It starts with a producer, such as a [[plant]], and goes on to the [[animal]]s that consume it. Only about a tenth of the energy at one level reaches the next.

== Pollutants ==
Poisons such as [[Mercury (element)|mercury]] collect in the [[bird]]s and [[mammal]]s at the top of a chain.

[[Category:Ecology]]</text>
    </revision>
  </page>
  <page>
    <title>Ecosystem</title>
    <ns>0</ns>
    <id>97</id>
    <revision>
      <id>1097</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="297" xml:space="preserve">An '''ecosystem''' is all the living things in a place together with nonliving things such as [[soil]], [[water]] and [[sunlight]]. Its [[plant]]s, [[animal]]s, [[fungi]] and [[bacteria]] are joined by [[food chain]]s. The role that a species plays in it is called its niche.

[[Category:Ecology]]</text>
    </revision>
  </page>
  <page>
    <title>Blood</title>
    <ns>0</ns>
    <id>98</id>
    <revision>
      <id>1098</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="385" xml:space="preserve">{{Infobox anatomy
| name = Blood
| carries = [[Oxygen]], [[carbon dioxide]]
| found_in = [[Animal]]s
}}
'''Blood''' is the [[liquid]] that the heart pumps around the body. Red blood [[Cell (biology)|cells]] carry [[oxygen]] from the [[lung]]s using hemoglobin, a protein that contains [[iron]]. White cells fight [[bacteria]], and platelets help blood to clot.

[[Category:Human body]]</text>
    </revision>
  </page>
  <page>
    <title>Lung</title>
    <ns>0</ns>
    <id>99</id>
    <revision>
      <id>1099</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="257" xml:space="preserve">A '''lung''' is an organ that [[mammal]]s, [[bird]]s and many other [[animal]]s use to breathe. It passes [[oxygen]] into the [[blood]] and removes [[carbon dioxide]]. In mammals the exchange happens in tiny air sacs called alveoli.

[[Category:Human body]]</text>
    </revision>
  </page>
  <page>
    <title>Air</title>
    <ns>0</ns>
    <id>100</id>
    <redirect title="Atmosphere" />
    <revision>
      <id>1100</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="24" xml:space="preserve">#REDIRECT [[Atmosphere]]</text>
    </revision>
  </page>
  <page>
    <title>Battery</title>
    <ns>0</ns>
    <id>101</id>
    <redirect title="Electrochemical cell" />
    <revision>
      <id>1101</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="34" xml:space="preserve">#REDIRECT [[Electrochemical cell]]</text>
    </revision>
  </page>
  <page>
    <title>Electricity</title>
    <ns>0</ns>
    <id>102</id>
    <redirect title="Electric current" />
    <revision>
      <id>1102</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="30" xml:space="preserve">#REDIRECT [[Electric current]]</text>
    </revision>
  </page>
  <page>
    <title>Fungi</title>
    <ns>0</ns>
    <id>103</id>
    <redirect title="Fungus" />
    <revision>
      <id>1103</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="20" xml:space="preserve">#REDIRECT [[Fungus]]</text>
    </revision>
  </page>
  <page>
    <title>Leaves</title>
    <ns>0</ns>
    <id>104</id>
    <redirect title="Leaf" />
    <revision>
      <id>1104</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="18" xml:space="preserve">#REDIRECT [[Leaf]]</text>
    </revision>
  </page>
  <page>
    <title>Rain</title>
    <ns>0</ns>
    <id>105</id>
    <redirect title="Precipitation" />
    <revision>
      <id>1105</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="27" xml:space="preserve">#REDIRECT [[Precipitation]]</text>
    </revision>
  </page>
  <page>
    <title>Sunlight</title>
    <ns>0</ns>
    <id>106</id>
    <redirect title="Light" />
    <revision>
      <id>1106</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="19" xml:space="preserve">#REDIRECT [[Light]]</text>
    </revision>
  </page>
  <page>
    <title>Quicksilver</title>
    <ns>0</ns>
    <id>107</id>
    <redirect title="Mercury (element)" />
    <revision>
      <id>1107</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="31" xml:space="preserve">#REDIRECT [[Mercury (element)]]</text>
    </revision>
  </page>
  <page>
    <title>H2O</title>
    <ns>0</ns>
    <id>108</id>
    <redirect title="Water" />
    <revision>
      <id>1108</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="19" xml:space="preserve">#REDIRECT [[Water]]</text>
    </revision>
  </page>
  <page>
    <title>CO2</title>
    <ns>0</ns>
    <id>109</id>
    <redirect title="Carbon dioxide" />
    <revision>
      <id>1109</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="28" xml:space="preserve">#REDIRECT [[Carbon dioxide]]</text>
    </revision>
  </page>
  <page>
    <title>Fridge</title>
    <ns>0</ns>
    <id>110</id>
    <redirect title="Refrigerator" />
    <revision>
      <id>1110</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="26" xml:space="preserve">#REDIRECT [[Refrigerator]]</text>
    </revision>
  </page>
  <page>
    <title>Fridges</title>
    <ns>0</ns>
    <id>111</id>
    <redirect title="Fridge" />
    <revision>
      <id>1111</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="20" xml:space="preserve">#REDIRECT [[Fridge]]</text>
    </revision>
  </page>
  <page>
    <title>Permanent magnet</title>
    <ns>0</ns>
    <id>112</id>
    <redirect title="Magnet" />
    <revision>
      <id>1112</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="20" xml:space="preserve">#REDIRECT [[Magnet]]</text>
    </revision>
  </page>
  <page>
    <title>Springtime</title>
    <ns>0</ns>
    <id>113</id>
    <redirect title="Spring (season)" />
    <revision>
      <id>1113</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="29" xml:space="preserve">#REDIRECT [[Spring (season)]]</text>
    </revision>
  </page>
  <page>
    <title>Gravitation</title>
    <ns>0</ns>
    <id>114</id>
    <redirect title="Gravity" />
    <revision>
      <id>1114</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="21" xml:space="preserve">#REDIRECT [[Gravity]]</text>
    </revision>
  </page>
  <page>
    <title>Deoxyribonucleic acid</title>
    <ns>0</ns>
    <id>115</id>
    <redirect title="DNA" />
    <revision>
      <id>1115</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="17" xml:space="preserve">#REDIRECT [[DNA]]</text>
    </revision>
  </page>
  <page>
    <title>Mercury</title>
    <ns>0</ns>
    <id>116</id>
    <revision>
      <id>1116</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="142" xml:space="preserve">'''Mercury''' may refer to:

* [[Mercury (planet)]], the planet closest to the Sun
* [[Mercury (element)]], a liquid metal

{{disambiguation}}</text>
    </revision>
  </page>
  <page>
    <title>Cell</title>
    <ns>0</ns>
    <id>117</id>
    <revision>
      <id>1117</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="150" xml:space="preserve">'''Cell''' may refer to:

* [[Cell (biology)]], the smallest unit of life
* [[Electrochemical cell]], a source of electric current

{{disambiguation}}</text>
    </revision>
  </page>
  <page>
    <title>Spring</title>
    <ns>0</ns>
    <id>118</id>
    <revision>
      <id>1118</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="141" xml:space="preserve">'''Spring''' may refer to:

* [[Spring (season)]], the time of year after winter
* [[Spring (device)]], an elastic object

{{disambiguation}}</text>
    </revision>
  </page>
  <page>
    <title>List of planets</title>
    <ns>0</ns>
    <id>119</id>
    <revision>
      <id>1119</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="226" xml:space="preserve">This is a '''list of planets''' of the [[Solar System]], in order from the [[Sun]].

# [[Mercury (planet)|Mercury]]
# [[Venus]]
# [[Earth]]
# [[Mars]]
# [[Jupiter]]
# [[Saturn]]
# [[Uranus]]
# [[Neptune]]

[[Category:Planets]]</text>
    </revision>
  </page>
  <page>
    <title>Category:Magnetism</title>
    <ns>14</ns>
    <id>120</id>
    <revision>
      <id>1120</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="70" xml:space="preserve">Pages about [[magnet]]s and [[magnetic field]]s.

[[Category:Physics]]</text>
    </revision>
  </page>
  <page>
    <title>Template:Infobox element</title>
    <ns>10</ns>
    <id>121</id>
    <revision>
      <id>1121</id>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="177" xml:space="preserve">{| class="infobox"
! colspan="2" | {{{name}}}
|-
| Symbol || {{{symbol|}}}
|-
| Atomic number || {{{number|}}}
|}&lt;noinclude&gt;A summary box for a [[chemical element]].&lt;/noinclude&gt;</text>
    </revision>
  </page>
</mediawiki>
